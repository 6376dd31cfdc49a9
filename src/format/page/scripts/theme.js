// Light or dark: the system's choice, until the reader makes one. `early.js` restores it.

import { h } from './dom.js';
import { icon } from './marks.js';

export function themeButton() {
  const label = 'Switch between light and dark';
  return h(
    'button',
    { type: 'button', class: 'theme', 'aria-label': label, title: label, click: switchTheme },
    icon('theme', ''),
  );
}

function switchTheme() {
  const { dataset } = document.documentElement;
  const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
  const chosen = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
  dataset.theme = chosen === system ? '' : chosen;
  dispatchEvent(new Event('themechange'));
  try {
    localStorage.setItem('runform-theme', dataset.theme);
  } catch {
    // Without storage, the choice lasts until the page is closed.
  }
}
