// A terminal's colour codes as styled text.

import { h } from './dom.js';

// eslint-disable-next-line no-control-regex
const ESCAPES = /\x1b\[([0-?]*)[ -/]*([@-~])|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|[\x00-\x08\x0b-\x1f\x7f]/g;
const COLOURS = ['black', 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', 'white'];
/** Each with the code that starts it and the one that ends it. @type {[string, number, number][]} */
const EFFECTS = [
  ['bold', 1, 22],
  ['dim', 2, 22],
  ['italic', 3, 23],
  ['underline', 4, 24],
  ['inverse', 7, 27],
  ['struck', 9, 29],
];

/** @param {string} text */
export function plain(text) {
  return text.replace(ESCAPES, '');
}

/** @param {string} text */
export function coloured(text) {
  /** @type {Child[]} */
  const parts = [];
  /** @type {Map<string, string>} */
  const style = new Map();
  let from = 0;
  const addUpTo = (/** @type {number} */ end) => {
    if (end === from) return;
    const classes = [...style.values()].map(name => `ansi-${name}`).join(' ');
    parts.push(classes ? h('span', { class: classes }, text.slice(from, end)) : text.slice(from, end));
  };
  for (const match of text.matchAll(ESCAPES)) {
    addUpTo(match.index);
    from = match.index + match[0].length;
    if (match[2] === 'm') applyCodes(match[1].split(';').map(Number), style);
  }
  addUpTo(text.length);
  return parts;
}

/** @param {number[]} codes @param {Map<string, string>} style */
function applyCodes(codes, style) {
  for (let at = 0; at < codes.length; at++) {
    const code = codes[at];
    if (code === 0) style.clear();
    // Exact colours are passed over: they were chosen for some other background.
    else if (code === 38 || code === 48) at += codes[at + 1] === 5 ? 2 : 4;
    else if (code === 39) style.delete('colour');
    else if (code === 49) style.delete('ground');
    else if (code === 90) style.set('colour', 'dim');
    else if (code % 60 >= 30 && code % 60 <= 37) style.set('colour', COLOURS[code % 10]);
    else if (code % 60 >= 40 && code % 60 <= 47) style.set('ground', 'inverse');
    for (const [name, start, end] of EFFECTS) {
      if (code === start) style.set(name, name);
      else if (code === end) style.delete(name);
    }
  }
}
