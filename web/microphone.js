// Plain samples from the microphone. MediaRecorder would give WebM or MP4, for which the server needs ffmpeg.

/** Gives {rate, close}. Until it is closed, `onSamples` is given floats. */
export async function openMicrophone(onSamples) {
  const context = new AudioContext();
  let stream;
  try {
    await context.audioWorklet.addModule(new URL('microphone_worklet.js', import.meta.url));
    // These are made for calls, and a clone would learn what they do to a voice.
    const audio = {echoCancellation: false, noiseSuppression: false, autoGainControl: false};
    stream = await navigator.mediaDevices.getUserMedia({audio});
  } catch (error) {
    context.close();
    throw new Error(`The microphone cannot be used: ${error.message || error.name}`);
  }
  const source = context.createMediaStreamSource(stream);
  const tap = new AudioWorkletNode(context, 'tap', {channelCount: 1, channelCountMode: 'explicit'});
  tap.port.onmessage = ({data}) => onSamples(data);
  source.connect(tap).connect(context.destination);
  context.resume();
  return {
    rate: context.sampleRate,
    close() {
      tap.port.onmessage = null;
      source.disconnect();
      for (const track of stream.getTracks()) track.stop();
      context.close();
    },
  };
}
