// A voice from a file or from the microphone.

import {Clip, fromFloats} from './clip.js';
import {$, disableBecause} from './dom.js';
import {openMicrophone} from './microphone.js';
import {server} from './server.js';
import {speechRate} from './speech.js';
import {voiceDialog} from './voice_dialog.js';

const mostSeconds = 60;

let recording = null;
let microphone = null;

function setRecording(blob, label = '') {
  recording = blob;
  $('recording-name').textContent = label;
}

function upload() {
  stopRecording();
  if (!recording) throw new Error('Record the voice, or choose a file.');
  return {audio_sample: recording};
}

const {dialog, deck, feedback} = voiceDialog('clone', upload, () => setRecording(null));

function setMicrophone(opened) {
  microphone = opened;
  $('record').classList.toggle('recording', Boolean(opened));
  $('record').lastChild.textContent = opened ? 'Stop recording' : 'Record';
}

function stopRecording() {
  if (!microphone) return;
  microphone.close();
  setMicrophone(null);
  deck.finish();
  setRecording(deck.clip.wav(), `Recorded ${deck.clip.seconds.toFixed(1)} s`);
}

async function record(signal) {
  const opened = await openMicrophone((floats) => {
    const room = mostSeconds * deck.clip.rate - deck.clip.length;
    deck.append(fromFloats(floats.subarray(0, room)));
    if (floats.length >= room) stopRecording();
  });
  if (signal.aborted) return opened.close();
  setMicrophone(opened);
  setRecording(null, 'Recording');
  deck.load(new Clip(opened.rate), true);
}

async function choose(file, signal) {
  stopRecording();
  const most = server.limits.upload_bytes;
  if (file.size >= most) throw new Error(`That file is too large: the server takes ${most >> 20} MiB at most.`);
  setRecording(file, file.name);
  deck.load();
  // This is only the preview. The server is sent the file itself, and may read what the browser cannot.
  const decoder = new OfflineAudioContext(1, 1, speechRate);
  const audio = await decoder.decodeAudioData(await file.arrayBuffer()).catch(() => null);
  if (audio && !signal.aborted) deck.load(new Clip(speechRate, fromFloats(audio.getChannelData(0))));
}

disableBecause(
    'record', navigator.mediaDevices ? '' : 'Browsers allow the microphone only over HTTPS or on localhost.');
$('record').onclick = () => microphone ? stopRecording() : feedback.run(record);
$('choose').onclick = () => $('recording').click();
$('recording').onchange = () => {
  const [file] = $('recording').files;
  $('recording').value = '';
  if (file) feedback.run((signal) => choose(file, signal));
};
dialog.addEventListener('close', stopRecording);
