// Statuses as people see them: each has a shape and a name as well as a colour.

import { h } from './dom.js';

/** In the order that reports list them. @type {Status[]} */
export const STATUSES = ['passed', 'failed', 'warning', 'broken', 'skipped'];

const DOTS_SHOWN = 10;

/** @param {string} status */
export function isFailure(status) {
  return status === 'failed' || status === 'broken';
}

/** @param {string} name @param {string} [label] Empty where the text beside it says the same. */
export function icon(name, label = name.toUpperCase()) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.classList.add('icon', name);
  if (label) Object.assign(svg, { role: 'img', ariaLabel: label });
  else svg.ariaHidden = 'true';
  svg.appendChild(document.createElementNS(namespace, 'use')).setAttribute('href', `#icon-${name}`);
  return svg;
}

/** @param {Status} status */
export function statusWord(status) {
  return h('b', { class: `status ${status}` }, icon(status, ''), status.toUpperCase());
}

/** One for each run of the trend; `undefined` where the test was not in it. @param {Test} test */
export function pastStatuses(test) {
  return [...test.past].map(letter => STATUSES.find(status => status[0] === letter));
}

/** @param {Test} test */
export function historyDots(test) {
  const past = pastStatuses(test).slice(-DOTS_SHOWN);
  if (past.length < 2) return null;
  const label = `Last ${past.length} runs: ${past.map(status => status ?? 'absent').join(', ')}`;
  const dots = past.map(status => h('i', { class: status ?? 'absent' }));
  return h('span', { class: 'dots', role: 'img', 'aria-label': label, title: label }, dots);
}

/** @param {Test} test */
export function badges(test) {
  return [
    test.change && h('span', { class: `badge ${test.change}` }, test.change.replace('-', ' ')),
    test.flaky && h('span', { class: 'badge flaky' }, 'flaky'),
    test.quarantine !== undefined && h('span', { class: 'badge' }, 'quarantined'),
  ];
}
