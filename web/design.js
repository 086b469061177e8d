// A voice from its description. The sample that was heard is what is saved, so the voice stays that person.

import {Clip} from './clip.js';
import {$, disableBecause} from './dom.js';
import {ensureModel, serverEvents, whyNoSaving} from './server.js';
import {speechRate, spokenText, streamSpeech} from './speech.js';
import {voiceDialog} from './voice_dialog.js';

let sample = null;

function upload() {
  if (!sample) throw new Error('Try the voice first, and let it finish.');
  return sample;
}

const {form, deck, feedback} = voiceDialog('design', upload, () => sample = null);

async function tryVoice(signal) {
  const {sample: text, speaker_description: description} = form.elements;
  if (!description.reportValidity() || !text.reportValidity()) return;
  const request = {input: text.value, instructions: description.value, task_type: 'VoiceDesign'};
  const clip = new Clip(speechRate);
  sample = null;
  deck.load(clip, true);
  deck.play();
  try {
    await ensureModel('voice_design', feedback, signal);
    feedback.progress('Speaking the sample');
    const spoken = await spokenText(request);
    await streamSpeech(request, signal, (samples) => deck.append(samples));
    sample = {audio_sample: clip.wav(), ref_text: spoken, speaker_description: request.instructions};
  } finally {
    if (deck.clip === clip) deck.finish();
  }
}

$('try-design').onclick = () => feedback.run(tryVoice);
serverEvents.addEventListener('change', () => disableBecause('save-design', whyNoSaving()));
