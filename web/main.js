// Starts the studio, and takes a request from the form to the deck and the history.

import './theme.js';
import './clone.js';
import './design.js';

import {Clip} from './clip.js';
import {getRequest, isSaved} from './controls.js';
import {Deck} from './deck.js';
import {$} from './dom.js';
import {Feedback, showNotice} from './feedback.js';
import {addTake, samplesOfTake} from './history.js';
import {showHistory} from './history_view.js';
import {ensureModel, refreshServer, server} from './server.js';
import {speechRate, spokenText, streamSpeech} from './speech.js';
import {showTake} from './take_view.js';

const deck = new Deck($('take-deck'));
const feedback = new Feedback($('take-feedback'));
let shown = null;

function show(take, clip) {
  shown = take;
  deck.load(clip, take.status === 'speaking');
  deck.play();
  showTake(take, clip);
}

async function openTake(take) {
  const samples = await samplesOfTake(take.id);
  feedback.abort();
  feedback.show(take.error);
  show(take, new Clip(speechRate, samples));
}

async function speak(request, signal) {
  const take = {request, time: Date.now(), status: 'speaking', seed: request.seed, seconds: 0};
  const clip = new Clip(speechRate);
  const update = (changes) => {
    Object.assign(take, changes);
    if (shown === take) showTake(take, clip);
  };
  show(take, clip);
  // The speech reports whatever is wrong with the text.
  const normalized = spokenText(request).then((spoken) => update({spoken}), () => {});
  try {
    if (isSaved(request.voice)) await ensureModel('base', feedback, signal);
    feedback.show();
    const start = performance.now();
    await streamSpeech(request, signal, (samples, seed) => {
      const totalMs = performance.now() - start;
      deck.append(samples);
      update({seed, totalMs, firstAudioMs: take.firstAudioMs ?? totalMs, seconds: clip.seconds});
    });
    update({status: 'finished'});
  } catch (error) {
    update(signal.aborted ? {status: 'stopped'} : {status: 'failed', error: error.message});
  }
  if (shown === take) deck.finish();
  if (clip.length > 0) {
    normalized.then(() => addTake(take, clip.samples)).then((id) => showHistory(id, openTake)).catch(showNotice);
  }
  if (take.error) throw new Error(take.error);
}

function stop() {
  if (shown?.status === 'speaking') feedback.abort();
  deck.pause();
}

$('stop').onclick = stop;
for (const id of ['open-clone', 'open-design']) $(id).addEventListener('click', () => deck.pause());
$('request').onsubmit = (event) => {
  event.preventDefault();
  $('notice').textContent = '';
  feedback.run((signal) => speak(getRequest(), signal));
};

document.onkeydown = (event) => {
  if (document.querySelector('dialog[open]') || event.isComposing) return;
  const command = event.ctrlKey || event.metaKey;
  if (event.key === 'Escape') {
    stop();
  } else if (command && (event.key === 'Enter' || event.key === 's')) {
    event.preventDefault();
    $(event.key === 's' ? 'download' : 'speak').click();
  }
};

try {
  await refreshServer();
  $('machine').textContent = `${server.device.processor} · version ${server.version}`;
  $('studio').hidden = false;
  $('input').focus();
  document.title = 'Ready – Quaver Studio';
  await showHistory(null, openTake);
} catch (error) {
  showNotice(error);
}
