// Progress and errors, shown beside the work that they are about.

import {$, fromTemplate} from './dom.js';

const size = (bytes) => bytes >= 1e9 ? `${(bytes / 1e9).toFixed(2)} GB` : `${(bytes / 1e6).toFixed(1)} MB`;

export function showProgress(element, label, {done_bytes: done, total_bytes: total} = {}) {
  const bar = element.querySelector('progress');
  if (total) {
    bar.value = done / total;
  } else {
    bar.removeAttribute('value');
  }
  element.querySelector('span').textContent = total ? `${label} · ${size(done)} of ${size(total)}` : label;
  element.hidden = false;
}

/** For a failure that belongs to no one part of the page. */
export function showNotice(error) { $('notice').textContent = error.message; }

export class Feedback {
  constructor(parent) {
    parent.className = 'feedback';
    parent.append(fromTemplate('feedback'));
    [this.meter, this.alert] = parent.children;
    this.work = new AbortController();
  }

  progress(label, download) { showProgress(this.meter, label, download); }

  /** Ends the progress. */
  show(error = '') {
    this.meter.hidden = true;
    this.alert.textContent = error;
  }

  abort() {
    this.work.abort();
    this.show();
  }

  /** Runs `task(signal)` in place of the one before, and shows its failure. */
  async run(task) {
    this.abort();
    this.work = new AbortController();
    const {signal} = this.work;
    const error = await task(signal).then(() => '', (failure) => failure.message);
    if (!signal.aborted) this.show(error);
  }
}
