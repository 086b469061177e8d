// Shows a take, which is one request and what became of it: {request, time, status, error, seed, spoken, seconds,
// firstAudioMs, totalMs}. Its status is speaking, finished, stopped or failed.

import {curlCommand} from './curl.js';
import {$, titleCase} from './dom.js';

export function showStatus(badge, status) {
  badge.dataset.status = status;
  // A screen reader would repeat it.
  if (badge.textContent !== titleCase(status)) badge.textContent = titleCase(status);
}

function download(take, clip) {
  const words = take.request.input.toLowerCase().match(/[\p{L}\p{M}\p{N}]+/gu) ?? ['speech'];
  const name = [...words.slice(0, 5).join('-')].slice(0, 40).join('');
  const link = document.createElement('a');
  link.download = `${name}${take.status === 'finished' ? '' : '-incomplete'}.wav`;
  URL.revokeObjectURL(download.url);
  link.href = download.url = URL.createObjectURL(clip.wav());
  link.click();
}

export function showTake(take, clip) {
  const heard = take.seconds > 0;
  showStatus($('status'), take.status);
  document.title = `${titleCase(take.status)} – Quaver Studio`;
  $('first-audio').textContent = heard ? `${Math.round(take.firstAudioMs)} ms` : '–';
  $('factor').textContent = heard ? (take.totalMs / 1000 / take.seconds).toFixed(2) : '–';
  $('length').textContent = heard ? `${take.seconds.toFixed(1)} s` : '–';
  $('used-seed').textContent = take.seed ?? '–';
  $('spoken').textContent = take.spoken ?? '';
  $('curl').textContent = curlCommand({...take.request, seed: take.seed});
  $('take-details').hidden = false;
  $('stop').disabled = take.status !== 'speaking';
  $('download').disabled = !heard || take.status === 'speaking';
  $('download').onclick = () => download(take, clip);
}

// navigator.clipboard is missing on a page that comes over plain HTTP from another machine.
$('copy').onclick = () => {
  getSelection().selectAllChildren($('curl'));
  $('copy').textContent = document.execCommand('copy') ? 'Copied' : 'Selected';
  setTimeout(() => $('copy').textContent = 'Copy', 1500);
};
