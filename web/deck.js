import {Clip} from './clip.js';
import {fromTemplate} from './dom.js';
import {Player} from './player.js';
import {speechRate} from './speech.js';

const barPixels = 6;
// A clip that is growing fills the stave from the left until it is this long.
const leastSecondsShown = 4;

const clock = (seconds) => `${Math.floor(seconds / 60)}:${String(Math.floor(seconds % 60)).padStart(2, '0')}`;

function waveformPath(peaks, bars) {
  const heights = Array.from({length: bars}, (_, bar) => {
    const start = Math.floor(bar * peaks.length / bars);
    const end = Math.max(start + 1, Math.floor((bar + 1) * peaks.length / bars));
    return peaks.slice(start, end).reduce((a, b) => Math.max(a, b), 0);
  });
  // Near silence must not be blown up to look like speech.
  const scale = 46 / Math.max(2000, ...heights);
  return heights.map((height, bar) => `M${bar + 0.5} ${- height * scale}v${2 * height * scale + 0.1}`).join('');
}

/** A waveform with its play button, position and clock. */
export class Deck {
  constructor(parent) {
    parent.append(fromTemplate('deck'));
    this.button = parent.querySelector('button');
    this.stave = parent.querySelector('.stave');
    this.slider = parent.querySelector('input');
    this.clock = parent.querySelector('.clock');
    this.button.onclick = () => this.player.playing ? this.pause() : this.play();
    this.slider.oninput = () => {
      this.player.seek(Math.round(Math.min(this.clip.length, this.slider.value / 100 * this.span)));
      this.update();
    };
    this.load();
    new ResizeObserver(() => this.draw()).observe(this.stave);
  }

  /** The samples that the stave's width stands for. */
  get span() { return Math.max(this.clip.length, this.growing ? leastSecondsShown * this.clip.rate : 1); }

  load(clip = new Clip(speechRate), growing = false) {
    this.player?.pause();
    this.player = new Player(clip);
    this.clip = clip;
    this.growing = growing;
    this.draw();
  }

  append(samples) {
    this.clip.append(samples);
    this.player.feed();
    this.draw();
  }

  finish() {
    this.growing = false;
    this.draw();
  }

  play() {
    if (!this.growing && this.player.position >= this.clip.length) this.player.seek(0);
    this.player.play();
    this.update();
  }

  pause() {
    this.player.pause();
    this.update();
  }

  draw() {
    const width = Math.ceil(this.stave.clientWidth / barPixels);
    const path = waveformPath(this.clip.peaks, Math.round(width * this.clip.length / this.span));
    for (const svg of this.stave.querySelectorAll('svg')) {
      svg.setAttribute('viewBox', `0 -50 ${width} 100`);
      svg.firstChild.setAttribute('d', path);
    }
    this.update();
  }

  update() {
    const {player, clip} = this;
    if (!this.growing && player.position >= clip.length) player.pause();
    const percent = 100 * player.position / this.span;
    this.stave.style.setProperty('--heard', `${percent}%`);
    this.slider.value = percent;
    this.clock.textContent = clock(player.position > 0 || player.playing ? player.position / clip.rate : clip.seconds);
    this.button.disabled = this.slider.disabled = clip.length === 0;
    const label = player.playing ? 'Pause' : 'Play';
    if (this.button.getAttribute('aria-label') !== label) {
      this.button.setAttribute('aria-label', label);
      this.button.querySelector('use').setAttribute('href', `#i-${label.toLowerCase()}`);
    }
    // A timer at this pace leaves more of the processor to the model than every animation frame would.
    clearTimeout(this.timer);
    if (player.playing) this.timer = setTimeout(() => this.update(), 50);
  }
}
