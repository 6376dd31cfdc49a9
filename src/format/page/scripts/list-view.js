// The test list.

import { GROUPINGS, SORTS, arrange } from './arrange.js';
import { fill, h } from './dom.js';
import { filterBar, searchBox } from './filters.js';
import { STATUSES, badges, historyDots, icon } from './marks.js';
import { searchTextOf } from './query.js';
import { address, setParams, testAddress } from './route.js';
import { windowedList } from './windowed.js';
import { ownTitle, plural, spellDuration, spellNumber, whereabouts } from './words.js';

/** @typedef {import('./arrange.js').Group} Group */

/** @param {RunReport} report @returns {View} */
export function listView(report) {
  /** @type {Record<string, string>} */
  let params = {};
  /** @type {Group[]} */
  let groups = [];
  /** @type {Set<string>} */
  const closed = new Set();
  /** @type {Test | undefined} */
  let lastOpened;

  const [search, filters] = [searchBox(), filterBar(report)];
  const choosers = { group: chooser('group', 'Group', GROUPINGS), sort: chooser('sort', 'Sort', SORTS) };
  const tally = h('p', { class: 'tally', role: 'status' });
  const list = windowedList('Tests', (/** @type {Test | Group} */ row) =>
    'tests' in row
      ? groupRow(row, !closed.has(row.name), () => toggle(row))
      : testRow(row, params, () => (lastOpened = row)),
  );
  const rows = () =>
    groups.flatMap(group => (!group.name ? group.tests : closed.has(group.name) ? [group] : [group, ...group.tests]));

  /** @param {Group} group */
  function toggle(group) {
    if (!closed.delete(group.name)) closed.add(group.name);
    const shown = rows();
    list.show(shown);
    list.focus(shown.indexOf(group));
  }

  function toggleAll() {
    if (closed.size) closed.clear();
    else groups.forEach(group => closed.add(group.name));
    foldAll.textContent = closed.size ? 'Open groups' : 'Close groups';
    list.show(rows());
  }

  const foldAll = h('button', { type: 'button', click: toggleAll }, 'Close groups');
  search.addEventListener('keydown', event => {
    if (event.key !== 'ArrowDown' && event.key !== 'Enter') return;
    event.preventDefault();
    list.focus(0);
  });
  prepareSearch(report.tests, 0);

  return {
    element: h(
      'div',
      { class: 'list' },
      h('h1', { class: 'unseen' }, 'Tests'),
      h('div', { class: 'toolbar' }, search, choosers.group, choosers.sort),
      filters.element,
      h('div', { class: 'list-head' }, tally, foldAll),
      list.element,
    ),
    update(route) {
      params = route.params;
      groups = arrange(report, params);
      if (search.value !== (params.q ?? '')) search.value = params.q ?? '';
      choosers.group.value = params.group ?? '';
      choosers.sort.value = params.sort ?? '';
      foldAll.hidden = !groups[0]?.name;
      filters.update();
      fill(
        tally,
        tallyOf(groups, report),
        params.q && [' · ', h('a', { href: address('tests', { ...params, q: '' }) }, 'Clear the search')],
      );
      const shown = rows();
      list.show(shown);
      const returnTo = lastOpened ? shown.indexOf(lastOpened) : -1;
      lastOpened = undefined;
      if (returnTo >= 0) requestAnimationFrame(() => list.focus(returnTo, { scroll: false }));
    },
    onKey(key) {
      const step = { j: 1, ArrowDown: 1, k: -1, ArrowUp: -1, Home: -Infinity, End: Infinity }[key];
      const isInList = list.element.contains(document.activeElement);
      if (!step || !(isInList || key.length === 1)) return false;
      list.move(step);
      return true;
    },
  };
}

/** Spreads the first search's work over the moments before it. @param {Test[]} tests @param {number} from */
function prepareSearch(tests, from) {
  const slice = tests.slice(from, from + 2000);
  if (!slice.length) return;
  (window.requestIdleCallback ?? setTimeout)(() => {
    slice.forEach(searchTextOf);
    prepareSearch(tests, from + slice.length);
  });
}

/** @param {Group[]} groups @param {RunReport} report */
function tallyOf(groups, { tests }) {
  const count = groups.reduce((sum, group) => sum + group.tests.length, 0);
  if (count === 0) return tests.length ? 'No test matches' : 'This run has no tests';
  const time = groups.reduce((sum, group) => group.tests.reduce((sum, test) => sum + test.duration, sum), 0);
  return `${count < tests.length ? `${spellNumber(count)} of ` : ''}${plural(tests.length, 'test')} · ${spellDuration(time)}`;
}

/** @param {string} param @param {string} label @param {Record<string, { label: string }>} choices */
function chooser(param, label, choices) {
  const options = Object.entries(choices).map(([value, choice]) => h('option', { value }, choice.label));
  const select = h('select', { 'aria-label': label }, options);
  select.addEventListener('change', () => setParams({ [param]: select.value }));
  return select;
}

/** @param {Test} test @param {Record<string, string>} params @param {() => void} click */
function testRow(test, params, click) {
  return h(
    'a',
    { class: 'row', href: testAddress(test, params), click },
    icon(test.status),
    h(
      'span',
      { class: 'name' },
      h(
        'span',
        { class: 'title' },
        test.groups && h('span', { class: 'muted' }, `${test.groups.join(' › ')} › `),
        ownTitle(test),
      ),
      badges(test),
      test.tags && h('span', { class: 'tags' }, test.tags.join(' ')),
    ),
    h(
      'small',
      {},
      whereabouts(test),
      test.status !== 'passed' && [' · ', h('span', { class: 'reason', title: test.reason }, test.reason)],
    ),
    historyDots(test),
    h('span', { class: 'figure' }, test.attempts.length ? spellDuration(test.duration) : '–'),
  );
}

/** @param {Group} group @param {boolean} isOpen @param {() => void} click */
function groupRow({ name, tests }, isOpen, click) {
  const byStatus = Map.groupBy(tests, test => test.status);
  const counts = STATUSES.map(status => {
    const count = byStatus.get(status)?.length;
    return count !== undefined && h('span', { class: 'figure' }, icon(status), spellNumber(count));
  });
  return h(
    'button',
    { type: 'button', class: 'group', 'aria-expanded': String(isOpen), click },
    h('b', {}, name),
    counts,
  );
}
