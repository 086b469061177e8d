// Requests to the server. Paths are relative, so that a proxy may put it under a prefix.

import {$} from './dom.js';
import {recall, remember} from './storage.js';

let key = recall('key', 'sessionStorage');
let asking = null;

function setKey(value) {
  key = value;
  remember('key', key, 'sessionStorage');
}

// `quaver app` gives its key in the fragment, which is sent to no server.
function takeKeyFromAddress() {
  const given = new URLSearchParams(location.hash.slice(1)).get('key');
  if (!given) return;
  setKey(given);
  history.replaceState(null, '', location.pathname);
}
takeKeyFromAddress();

export const hasKey = () => Boolean(key);

function askForKey() {
  const dialog = $('unlock');
  const field = dialog.querySelector('input');
  $('key-error').textContent = key ? 'The server did not accept that key.' : '';
  field.value = dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => {
      if (dialog.returnValue) setKey(field.value.trim());
      asking = null;
      resolve();
    };
  });
}

/** The response, once it is a good one. It asks for the key as long as the server wants one. */
export async function call(path, options = {}) {
  for (;;) {
    const headers = key ? {Authorization: `Bearer ${key}`} : {};
    const response = await fetch(path, {...options, headers}).catch(() => {
      throw new Error('The server cannot be reached.');
    });
    if (response.ok) return response;
    const {error} = await response.json().catch(() => ({}));
    if (error?.code !== 'invalid_api_key') {
      throw new Error(error?.message ?? error ?? `The server answered with status ${response.status}.`);
    }
    asking = asking ?? askForKey();
    await asking;
  }
}

export async function callForJson(path, options) { return (await call(path, options)).json(); }

/** JSON for a request. Its seed is a string of digits, as a JavaScript number cannot hold 64 bits. */
export function requestJson({seed, ...fields}) {
  const json = JSON.stringify(fields);
  return seed ? `${json.slice(0, -1)},"seed":${BigInt(seed)}}` : json;
}
