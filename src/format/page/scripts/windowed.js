// A list of equally tall rows, of which only those near the screen exist.

import { h } from './dom.js';

/** Short lists are drawn whole, so that the browser can find and print their text. */
const DRAWN_WHOLE = 200;
const SPARE_ROWS = 12;

/** @template Row @param {string} label @param {(row: Row) => HTMLElement} draw */
export function windowedList(label, draw) {
  const element = h('ul', { class: 'rows', 'aria-label': label });
  /** @type {Row[]} */
  let rows = [];
  /** @type {Map<number, HTMLElement>} */
  const drawn = new Map();
  const rowHeight = () => parseFloat(getComputedStyle(element).getPropertyValue('--row'));

  /** @returns {[first: number, end: number]} */
  function nearScreen() {
    if (rows.length <= DRAWN_WHOLE) return [0, rows.length];
    const first = Math.floor(-element.getBoundingClientRect().top / rowHeight());
    return [
      Math.max(0, first - SPARE_ROWS),
      Math.min(rows.length, first + Math.ceil(innerHeight / rowHeight()) + SPARE_ROWS),
    ];
  }

  function paint() {
    if (!element.isConnected) return;
    const [first, end] = nearScreen();
    for (const [index, item] of drawn) {
      if (index >= first && index < end) continue;
      item.remove();
      drawn.delete(index);
    }
    // From the last, so that each goes before its successor and Tab follows the screen's order.
    for (let index = end - 1; index >= first; index--) {
      if (drawn.has(index)) continue;
      const place = { style: `--at: ${index}`, 'aria-posinset': index + 1, 'aria-setsize': rows.length };
      drawn.set(index, element.insertBefore(h('li', place, draw(rows[index])), drawn.get(index + 1) ?? null));
    }
  }

  /** @param {number} index @param {{ scroll?: boolean }} [options] */
  function focus(index, { scroll = true } = {}) {
    if (scroll && !drawn.has(index))
      scrollBy(0, element.getBoundingClientRect().top + index * rowHeight() - innerHeight / 2);
    paint();
    const target = /** @type {HTMLElement | undefined} */ (drawn.get(index)?.firstChild);
    target?.focus({ preventScroll: true });
    if (scroll) target?.scrollIntoView({ block: 'nearest' });
  }

  addEventListener('scroll', paint, { passive: true });
  addEventListener('resize', paint);
  return {
    element,
    focus,
    /** @param {Row[]} shown */
    show(shown) {
      rows = shown;
      element.style.setProperty('--rows', String(rows.length));
      element.replaceChildren();
      drawn.clear();
      paint();
    },
    /** Moves the focus by some rows, or to the first row in sight. @param {number} step */
    move(step) {
      const from = [...drawn].find(([, item]) => item.contains(document.activeElement))?.[0];
      const inSight = Math.max(0, Math.ceil(-element.getBoundingClientRect().top / rowHeight()));
      focus(Math.max(0, Math.min(rows.length - 1, from === undefined ? inSight : from + step)));
    },
  };
}
