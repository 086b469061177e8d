import {speechRate} from './speech.js';

// Enough for the sound device to take a piece before it is due.
const leadSeconds = 0.05;

let context = null;

/** Plays a clip without a gap while it grows. */
export class Player {
  constructor(clip) {
    this.clip = clip;
    this.playing = false;
    this.sources = new Set();
    this.queued = 0;   // the sample after the last one that was scheduled
    this.endTime = 0;  // when that is due
  }

  /** In samples. */
  get position() {
    if (!this.playing) return this.queued;
    return Math.max(0, this.queued - Math.max(0, Math.round((this.endTime - context.currentTime) * this.clip.rate)));
  }

  /** Browsers allow the first call only from a click or a key. */
  play() {
    // At the speech's own rate, the pieces are joined before they are resampled, and leave no seams.
    context = context ?? new AudioContext({sampleRate: speechRate});
    context.resume();
    this.playing = true;
    this.endTime = 0;
    this.feed();
  }

  pause() {
    this.queued = this.position;
    this.playing = false;
    for (const source of this.sources) source.stop();
    this.sources.clear();
  }

  seek(position) {
    const {playing} = this;
    this.pause();
    this.queued = position;
    if (playing) this.play();
  }

  /** Schedules what the clip has gained. */
  feed() {
    const samples = this.clip.samples.subarray(this.queued);
    if (!this.playing || samples.length === 0) return;
    const buffer = context.createBuffer(1, samples.length, this.clip.rate);
    const floats = buffer.getChannelData(0);
    for (let i = 0; i < samples.length; ++i) floats[i] = samples[i] / 32768;
    const source = new AudioBufferSourceNode(context, {buffer});
    source.connect(context.destination);
    source.onended = () => this.sources.delete(source);
    if (this.endTime <= context.currentTime) {
      this.endTime = Math.ceil((context.currentTime + leadSeconds) * speechRate) / speechRate;
    }
    source.start(this.endTime);
    this.sources.add(source);
    this.endTime += buffer.duration;
    this.queued += samples.length;
  }
}
