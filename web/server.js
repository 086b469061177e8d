// What the server has: its models, voices and limits.

import {call, callForJson} from './api.js';

/** The members of /info and of studio/api/state, and the `saved` voices. */
export const server = {};

/** Sends "change" when `server` has been read again, with the name of a voice that was just saved as its detail. */
export const serverEvents = new EventTarget();

export async function refreshServer(savedVoice) {
  // This comes first as it asks for the key, without which the list of voices lacks the saved ones.
  const info = await callForJson('info');
  const [state, voices] = await Promise.all([callForJson('studio/api/state'), callForJson('v1/audio/voices')]);
  Object.assign(server, info, state, {saved: voices.uploaded_voices.map((voice) => voice.name)});
  serverEvents.dispatchEvent(new CustomEvent('change', {detail: savedVoice}));
}

const purposes = {
  base: 'Cloned and saved voices need a Base model',
  voice_design: 'Designing needs a VoiceDesign model',
};

/** Why no model of this type can be had, or '' if one can. */
export function whyNoModel(type) {
  if (server.models.some((model) => model.type === type)) return '';
  const model = server.on_demand[type];
  if (!model) return `${purposes[type]}, and none is served.`;
  return model.on_disk || server.app ? '' : `${purposes[type]}. On the server, run: quaver pull ${model.id}`;
}

export function whyNoSaving() {
  return server.read_only_voices ? 'This server’s voices are read-only.' : whyNoModel('base');
}

/** In the app, downloads the model of this type if it is not on disk. Aborting leaves the download running. */
export async function ensureModel(type, feedback, signal) {
  if (!server.app || server.on_demand[type]?.on_disk !== false) return;
  let state = await callForJson(`studio/api/downloads/${type}`, {method: 'POST', signal});
  for (;;) {
    const model = server.on_demand[type] = state.on_demand[type];
    if (model.on_disk) return;
    if (!model.downloading) throw new Error(model.error);
    feedback.progress(`Downloading ${model.id}`, model);
    await new Promise((resolve) => setTimeout(resolve, 250));
    state = await callForJson('studio/api/state', {signal});
  }
}

/** Saves a voice from the fields of an upload. False if the user would rather keep one that has its name. */
export async function saveVoice(fields, feedback, signal) {
  await ensureModel('base', feedback, signal);
  await refreshServer();
  const name = fields.name.trim().toLowerCase().normalize();
  if (server.saved.includes(name) && !confirm(`Replace the saved voice “${name}”?`)) return false;
  feedback.progress('Learning the voice');
  const body = new FormData();
  for (const [field, value] of Object.entries(fields)) body.set(field, value);
  const {voice} = await callForJson('v1/audio/voices', {method: 'POST', body});
  await refreshServer(voice.name);
  return true;
}

export async function deleteVoice(name) {
  await call(`v1/audio/voices/${encodeURIComponent(name)}`, {method: 'DELETE'});
  await refreshServer();
}
