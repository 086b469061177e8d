// Speech from the server. It comes as events, whose last one says that nothing is missing: a bare stream that a proxy
// has cut can look complete.

import {call, callForJson, requestJson} from './api.js';

export const speechRate = 24000;

async function* events(response) {
  const reader = response.body.getReader();
  const decoder = new TextDecoder();
  let rest = '';
  for (;;) {
    const {value} = await reader.read().catch(() => ({}));
    if (!value) return;
    const lines = (rest + decoder.decode(value, {stream: true})).split('\n');
    rest = lines.pop();
    for (const line of lines) {
      if (line.startsWith('data: ')) yield JSON.parse(line.slice(6));
    }
  }
}

function samplesOf(base64) {
  return new Int16Array(Uint8Array.from(atob(base64), (byte) => byte.charCodeAt(0)).buffer);
}

/** Gives `onAudio` the samples as they come, and the seed. Throws unless all of the speech arrives. */
export async function streamSpeech(request, signal, onAudio) {
  const body = requestJson({...request, response_format: 'pcm', sample_rate: speechRate, stream_format: 'sse'});
  const response = await call('v1/audio/speech', {method: 'POST', body, signal});
  for await (const event of events(response)) {
    signal.throwIfAborted();
    if (event.type === 'speech.audio.done') return;
    if (event.type === 'speech.audio.error') throw new Error(`The speech was cut off: ${event.error.message}`);
    onAudio(samplesOf(event.audio), response.headers.get('X-Quaver-Seed'));
  }
  throw new Error('The speech was cut off: the connection to the server broke.');
}

/** The request's text as the model is given it. */
export async function spokenText({input, voice, language}) {
  const body = JSON.stringify({input, voice, language});
  const {sentences} = await callForJson('v1/audio/normalize', {method: 'POST', body});
  return sentences.map((sentence) => sentence.spoken).join(' ').trim();
}
