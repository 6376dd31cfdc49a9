// Light or dark: the system's choice, until the reader makes one.

import { h } from './dom.js';
import { icon } from './marks.js';

const THEME_KEY = 'runform-theme';

export function themeButton() {
  const { dataset } = document.documentElement;
  dataset.theme = withStorage(storage => storage.getItem(THEME_KEY)) ?? '';
  const click = () => {
    const system = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const chosen = (dataset.theme || system) === 'dark' ? 'light' : 'dark';
    const theme = (dataset.theme = chosen === system ? '' : chosen);
    withStorage(storage => storage.setItem(THEME_KEY, theme));
    dispatchEvent(new Event('themechange'));
  };
  const label = 'Switch between light and dark';
  return h('button', { type: 'button', class: 'theme', 'aria-label': label, title: label, click }, icon('theme', ''));
}

/** Sandboxed pages have no storage. @template T @param {(storage: Storage) => T} use */
function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}
