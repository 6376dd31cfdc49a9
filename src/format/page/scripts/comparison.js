// The expected and the actual screenshot, and their difference.

import { fill, h, tabs } from './dom.js';

/** @typedef {{ expected: string, actual: string, diff?: string }} Shots The images' addresses. */

/** @param {string} name @param {Shots} shots */
export function comparison(name, { expected, actual, diff }) {
  /** @param {string} src @param {string} label */
  const shot = (src, label) => {
    const caption = h('figcaption', {}, label);
    const image = h('img', { src, alt: `${label}: ${name}` });
    image.addEventListener('load', () => caption.append(` · ${image.naturalWidth} × ${image.naturalHeight}`));
    return h('figure', {}, caption, image);
  };
  /** @type {Record<string, () => Child>} */
  const modes = {
    Slider: () => slider(name, expected, actual),
    ...(diff && { Diff: () => shot(diff, 'Diff') }),
    Actual: () => shot(actual, 'Actual'),
    Expected: () => shot(expected, 'Expected'),
    'Side by side': () => h('div', { class: 'pair' }, shot(expected, 'Expected'), shot(actual, 'Actual')),
  };
  const names = Object.keys(modes);
  const stage = h('div', { class: 'stage' });
  const choose = (/** @type {number} */ index) => {
    switcher.mark(index);
    fill(stage, modes[names[index]]());
  };
  const switcher = tabs(`Views of ${name}`, names, stage, choose);
  choose(0);
  return h('div', { class: 'comparison' }, switcher.element, stage);
}

/** @param {string} name @param {string} expected @param {string} actual */
function slider(name, expected, actual) {
  const images = [
    h('img', { src: expected, alt: `Expected: ${name}` }),
    h('img', { src: actual, alt: `Actual: ${name}` }),
  ];
  const range = h('input', {
    type: 'range',
    value: 50,
    step: 'any',
    'aria-label': 'Boundary between expected and actual',
  });
  const frame = h(
    'div',
    { class: 'slider' },
    images.map(image => h('div', {}, image)),
    range,
  );
  range.addEventListener('input', () => frame.style.setProperty('--split', `${range.value}%`));
  // Both keep one scale, so that a difference in size shows too.
  const scale = () => {
    const widest = Math.max(...images.map(image => image.naturalWidth));
    frame.style.width = `${Math.max(widest, 240)}px`;
    images.forEach(image => (image.style.width = `${(100 * image.naturalWidth) / widest}%`));
  };
  images.forEach(image => image.addEventListener('load', scale));
  return h(
    'figure',
    {},
    h('figcaption', { class: 'sides' }, h('span', {}, 'Expected'), h('span', {}, 'Actual')),
    frame,
  );
}
