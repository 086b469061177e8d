// Dark mode follows the system, until the user chooses the opposite.

import {$} from './dom.js';
import {recall, remember} from './storage.js';

const system = matchMedia('(prefers-color-scheme: dark)');
const systemTheme = () => system.matches ? 'dark' : 'light';
let chosen = recall('theme');

function apply() {
  const theme = chosen ?? systemTheme();
  document.documentElement.dataset.theme = theme;
  $('theme').setAttribute('aria-pressed', theme === 'dark');
}

$('theme').onclick = () => {
  const theme = document.documentElement.dataset.theme === 'dark' ? 'light' : 'dark';
  chosen = theme === systemTheme() ? null : theme;
  remember('theme', chosen);
  apply();
};
system.onchange = apply;
apply();
