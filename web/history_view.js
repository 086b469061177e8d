import {setRequest} from './controls.js';
import {$, fromTemplate, titleCase} from './dom.js';
import {showNotice} from './feedback.js';
import {clearTakes, listTakes, removeTake} from './history.js';
import {showStatus} from './take_view.js';

/** Lists the history, with the take of id `current` marked. `onOpen` is given the one that the user picks. */
export async function showHistory(current, onOpen) {
  const change = (work) => work.then(() => showHistory(current, onOpen)).catch(showNotice);
  const entries = (await listTakes()).map((take) => {
    const entry = fromTemplate('entry');
    const part = (name) => entry.querySelector(`.${name}`);
    const time = new Date(take.time).toLocaleString([], {dateStyle: 'medium', timeStyle: 'short'});
    part('words').textContent = take.request.input.slice(0, 200);
    part('about').textContent =
        `${titleCase(take.request.voice ?? 'described')} · ${take.seconds.toFixed(1)} s · ${time}`;
    if (take.status !== 'finished') showStatus(part('badge'), take.status);
    part('open').setAttribute('aria-current', take.id === current);
    part('open').onclick = ({currentTarget}) => {
      current = take.id;
      for (const other of $('takes').querySelectorAll('.open')) {
        other.setAttribute('aria-current', other === currentTarget);
      }
      onOpen(take).catch(showNotice);
    };
    part('reuse').onclick = () => {
      setRequest(take.request);
      $('input').focus();
    };
    part('remove').onclick = () => change(removeTake(take.id));
    return entry;
  });
  $('takes').replaceChildren(...entries);
  $('no-takes').hidden = entries.length > 0;
  $('clear-history').hidden = entries.length === 0;
  $('clear-history').onclick = () => {
    if (confirm('Delete all of the history?')) change(clearTakes());
  };
}
