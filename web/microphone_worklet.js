// Runs on the audio thread, and passes its input to the page in pieces. Its output is silent.

const pieceSamples = 2048;

class Tap extends AudioWorkletProcessor {
  constructor() {
    super();
    this.samples = [];
  }

  process([[channel = []]]) {
    this.samples.push(...channel);
    if (this.samples.length >= pieceSamples) this.port.postMessage(Float32Array.from(this.samples.splice(0)));
    return true;
  }
}

registerProcessor('tap', Tap);
