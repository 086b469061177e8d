// The form of a request: what it offers, what the chosen model and voice rule out, and its fields.

import {$, disableBecause, titleCase} from './dom.js';
import {showNotice} from './feedback.js';
import {deleteVoice, server, serverEvents, whyNoModel, whyNoSaving} from './server.js';
import {recall, remember} from './storage.js';

const form = $('request');
const fields = [...form.elements].filter((field) => field.name);
const unique = (values) => [...new Set(values)];

const namedModel = () => server.models.find((model) => model.id === $('model').value);
const candidates = () => namedModel() ? [namedModel()] : server.models;

export const isSaved = (voice) => server.saved.includes(voice) && !server.models.some((m) => m.voices.includes(voice));

function group(label, options) {
  const element = Object.assign(document.createElement('optgroup'), {label});
  element.append(...options);
  return options.length > 0 ? [element] : [];
}

/** Keeps `wanted` if it is on offer, and otherwise takes the first that is. */
function offer(select, children, ...wanted) {
  select.replaceChildren(...children);
  const values = [...select.options].filter((option) => !option.disabled).map((option) => option.value);
  select.value = wanted.find((value) => values.includes(value)) ?? values[0];
}

function offerVoices(wanted) {
  const clones = namedModel() ? namedModel().type === 'base' : !whyNoModel('base');
  const presets = unique(candidates().flatMap((model) => model.voices));
  const saved = server.saved.filter(isSaved).map((name) => Object.assign(new Option(name, name), {disabled: !clones}));
  offer(
      $('voice'),
      [
        ...group('Presets', presets.map((name) => new Option(titleCase(name), name))),
        ...group(clones ? 'Saved' : 'Saved (these need a Base model)', saved),
      ],
      wanted, candidates()[0].default_voice);
}

function whyNoInstruction(voice) {
  if (isSaved(voice)) return 'A cloned voice takes no instruction.';
  const takes = candidates().some((model) => model.takes_instruct && (!voice || model.voices.includes(voice)));
  return takes ? '' : 'This model takes no instruction. The 1.7B CustomVoice and VoiceDesign models do.';
}

function applyRules() {
  const voice = $('voice').value;
  const described = !voice && candidates().some((model) => model.type === 'voice_design');
  const lack = described ? 'This model has no voices: describe one in the instruction.' :
                           'This model speaks only in saved voices: clone one first.';
  disableBecause('voice', voice ? '' : lack);
  disableBecause('instructions', whyNoInstruction(voice));
  disableBecause('open-clone', whyNoSaving());
  disableBecause('open-design', whyNoModel('voice_design'));
  $('instructions').required = described;
  $('delete-voice').hidden = !isSaved(voice) || server.read_only_voices;
  $('speed-shown').textContent = `${Number($('speed').value).toFixed(2)}×`;

  const count = [...$('input').value].length;
  const most = server.limits.input_characters;
  $('count').textContent = `${count.toLocaleString()} / ${most.toLocaleString()}`;
  $('count').classList.toggle('over', count > most);
}

const values = () => Object.fromEntries(fields.map((field) => [field.name, field.value]));

/** Fills the form from a request. */
export function setRequest(request) {
  for (const field of fields) field.value = request[field.name] ?? field.getAttribute('value') ?? '';
  const models = server.models.map((model) => new Option(model.id.split('/').pop(), model.id));
  offer($('model'), [new Option('Follows the voice', ''), ...models], request.model);
  const languages = unique(candidates().flatMap((model) => model.languages)).sort();
  offer(
      $('language'), [new Option('Automatic', ''), ...languages.map((name) => new Option(titleCase(name), name))],
      request.language);
  offerVoices(request.voice);
  applyRules();
  remember('draft', values());
}

/** The fields that are set, as the API names them. */
export function getRequest() {
  const given = fields.filter((field) => !field.disabled && field.value !== '');
  const isNumber = (field) => field.type === 'number' || field.type === 'range';
  return Object.fromEntries(given.map((field) => [field.name, isNumber(field) ? Number(field.value) : field.value]));
}

for (const field of fields) {
  field.oninput = () => {
    applyRules();
    remember('draft', values());
  };
}
$('model').oninput = () => setRequest(values());
// A field that is folded away could not show what is wrong with it.
$('sampling').addEventListener('invalid', () => $('sampling').open = true, true);

$('delete-voice').onclick = () => {
  const voice = $('voice').value;
  if (confirm(`Delete the voice “${voice}”? This cannot be undone.`)) deleteVoice(voice).catch(showNotice);
};

serverEvents.addEventListener('change', ({detail: voice}) => {
  const request = $('model').length > 0 ? values() : recall('draft') ?? values();
  setRequest(voice ? {...request, voice, model: ''} : request);
});
