import {Deck} from './deck.js';
import {$} from './dom.js';
import {Feedback} from './feedback.js';
import {saveVoice} from './server.js';

/**
 * What the dialogs that clone and design share. `upload()` gives the fields to save beside those of the form, or throws
 * why there are none yet. `forget()` is called once they are saved.
 */
export function voiceDialog(id, upload, forget) {
  const dialog = $(id);
  const form = dialog.querySelector('form');
  const deck = new Deck($(`${id}-deck`));
  const feedback = new Feedback($(`${id}-feedback`));
  let saving = false;

  $(`open-${id}`).addEventListener('click', () => dialog.showModal());
  dialog.querySelector('.close').onclick = () => dialog.close();
  dialog.addEventListener('close', () => {
    feedback.abort();
    deck.pause();
  });
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (saving) return;
    saving = true;
    await feedback.run(async (signal) => {
      if (!await saveVoice({...Object.fromEntries(new FormData(form)), ...upload()}, feedback, signal)) return;
      forget();
      form.reset();
      deck.load();
      dialog.close();
    });
    saving = false;
  };
  return {dialog, form, deck, feedback};
}
