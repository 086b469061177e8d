const hopSamples = 120;

/** Mono 16-bit audio that may still be growing. */
export class Clip {
  constructor(rate, samples = []) {
    this.rate = rate;
    this.length = 0;
    this.store = new Int16Array(0);
    this.peaks = [];  // of each hop
    this.append(samples);
  }

  get samples() { return this.store.subarray(0, this.length); }

  get seconds() { return this.length / this.rate; }

  append(samples) {
    const end = this.length + samples.length;
    if (end > this.store.length) {
      const larger = new Int16Array(Math.max(end, 2 * this.length));
      larger.set(this.samples);
      this.store = larger;
    }
    this.store.set(samples, this.length);
    for (; this.length < end; ++this.length) {
      const hop = Math.floor(this.length / hopSamples);
      this.peaks[hop] = Math.max(this.peaks[hop] ?? 0, Math.abs(this.store[this.length]));
    }
  }

  wav() {
    const bytes = 2 * this.length;
    const pcmMono = 0x10001;
    const sixteenBits = 0x100002;
    return new Blob(
        [
          'RIFF', Uint32Array.of(36 + bytes), 'WAVEfmt ',
          Uint32Array.of(16, pcmMono, this.rate, 2 * this.rate, sixteenBits), 'data', Uint32Array.of(bytes),
          this.samples
        ],
        {type: 'audio/wav'});
  }
}

export function fromFloats(floats) {
  return new Int16Array(floats.map((sample) => Math.round(32767 * Math.max(-1, Math.min(1, sample)))));
}
