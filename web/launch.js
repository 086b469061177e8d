// The first page of the desktop window, until the server is up.

import {$} from './dom.js';
import {showProgress} from './feedback.js';

window.showLaunch = (state) => {
  document.title = `${state.step} – Quaver`;
  $('step').textContent = state.step;
  showProgress($('progress'), state.id ?? '', state);
  $('progress').hidden = Boolean(state.error);
  $('error').textContent = state.error ?? '';
  $('retry').hidden = !state.error;
  $('retry').focus();
};

$('retry').onclick = () => {
  $('retry').hidden = true;
  window.webkit.messageHandlers.retry.postMessage('');
};

window.webkit.messageHandlers.ready.postMessage('');
