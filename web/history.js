// The latest takes, in IndexedDB. Their audio is a store of its own, so that listing them reads none.

import {scoped} from './storage.js';

const version = 1;
const mostTakes = 50;
const mostBytes = 128 << 20;

let database = null;

const settled = (request) => new Promise((resolve, reject) => {
  request.onsuccess = () => resolve(request.result);
  request.onerror = () => reject(request.error);
});

function open() {
  const request = indexedDB.open(scoped('history'), version);
  request.onupgradeneeded = () => {
    request.result.createObjectStore('takes', {keyPath: 'id', autoIncrement: true});
    request.result.createObjectStore('audio');
  };
  return settled(request);
}

async function transact(mode, work) {
  try {
    database = database ?? open();
    const transaction = (await database).transaction(['takes', 'audio'], mode);
    const ended = new Promise((resolve, reject) => {
      transaction.oncomplete = resolve;
      transaction.onabort = () => reject(transaction.error);
    });
    return (await Promise.all([work(transaction.objectStore('takes'), transaction.objectStore('audio')), ended]))[0];
  } catch (error) {
    throw new Error(`The browser cannot keep the history: ${error.message}`);
  }
}

/** Newest first. */
export const listTakes = () => transact('readonly', async (takes) => (await settled(takes.getAll())).reverse());

export const samplesOfTake = (id) => transact('readonly', (_, audio) => settled(audio.get(id)));

export const removeTake = (id) => transact('readwrite', (...stores) => stores.map((store) => store.delete(id)));

export const clearTakes = () => transact('readwrite', (...stores) => stores.map((store) => store.clear()));

/** Gives its id. The oldest takes make room for it. */
export const addTake = (take, samples) => transact('readwrite', async (takes, audio) => {
  let bytes = samples.byteLength;
  for (const [index, older] of (await settled(takes.getAll())).reverse().entries()) {
    bytes += older.bytes;
    if (index + 1 < mostTakes && bytes <= mostBytes) continue;
    takes.delete(older.id);
    audio.delete(older.id);
  }
  const id = await settled(takes.add({...take, bytes: samples.byteLength}));
  audio.put(samples.slice(), id);
  return id;
});
