// The search box, and the buttons and menus that write into it.

import { fill, h } from './dom.js';
import { STATUSES, icon } from './marks.js';
import { FIELDS, isTermOf, matching, parseQuery, spellQuery } from './query.js';
import { currentRoute, setParams } from './route.js';
import { spellNumber } from './words.js';

const MENUS = {
  change: 'Change',
  cause: 'Cause',
  project: 'Project',
  env: 'Environment',
  suite: 'Suite',
  tag: 'Tag',
  is: 'Kind',
};
const MENU_ROWS = 200;

export function searchBox() {
  let isTyping = false;
  const box = h('input', {
    type: 'search',
    class: 'search',
    'aria-label': 'Search tests',
    'aria-keyshortcuts': '/',
    placeholder: 'Search titles, files, errors, @tag, -word',
    spellcheck: 'false',
    autocapitalize: 'off',
    // One search is one step for Back, however many letters it has.
    input: () => {
      setParams({ q: box.value }, { replace: isTyping });
      isTyping = true;
    },
    blur: () => (isTyping = false),
  });
  return box;
}

/** @param {RunReport} report */
export function filterBar(report) {
  const chips = STATUSES.map(status =>
    h('button', {
      type: 'button',
      class: 'chip',
      title: 'Alt-click to leave these out',
      click: (/** @type {MouseEvent} */ event) => toggleTerm('status', status, event.altKey),
    }),
  );
  const menus = Object.entries(MENUS)
    .filter(([field]) => tellsApart(report.tests, field))
    .map(([field, label]) => filterMenu(report, field, label));
  return {
    element: h(
      'div',
      { class: 'filters', role: 'group', 'aria-label': 'Filters' },
      chips,
      menus.map(menu => menu.element),
    ),
    update() {
      const counts = countValues(report, 'status');
      STATUSES.forEach((status, index) => {
        const term = currentTerms().find(term => isTermOf(term, 'status', status));
        chips[index].ariaPressed = String(term?.negated === false);
        chips[index].classList.toggle('negated', term?.negated === true);
        const name = `${term?.negated ? 'not ' : ''}${status.toUpperCase()} `;
        fill(chips[index], icon(status, ''), name, h('span', { class: 'count' }, spellNumber(counts.get(status) ?? 0)));
      });
      menus.forEach(menu => menu.update());
    },
  };
}

/** Closes the open menus that `target` is not in, and says whether there were any. @param {Node | null} target */
export function closeMenus(target) {
  const menus = [...document.querySelectorAll('.menu[open]')].filter(menu => !menu.contains(target));
  for (const menu of menus) {
    if (menu.contains(document.activeElement)) menu.querySelector('summary')?.focus();
    menu.removeAttribute('open');
  }
  return menus.length > 0;
}

/** @param {RunReport} report @param {string} field @param {string} label */
function filterMenu(report, field, label) {
  const [summary, list] = [h('summary', {}, label), h('ul')];
  const element = h('details', { class: 'menu', name: 'filter', toggle: () => update() }, summary, list);

  /** @param {[string, number]} entry */
  function row([value, count]) {
    const term = currentTerms().find(term => isTermOf(term, field, value));
    const name =
      field === 'cause' ? report.causes.get(value)?.title : field === 'change' ? value.replace('-', ' ') : value;
    /** @param {boolean} negated */
    const toggle = negated => ({
      type: 'button',
      'aria-pressed': String(term?.negated === negated),
      click: () => toggleTerm(field, value, negated),
    });
    return h(
      'li',
      {},
      h(
        'button',
        { ...toggle(false), title: name },
        h('span', {}, name),
        ' ',
        h('span', { class: 'count' }, spellNumber(count)),
      ),
      h('button', { ...toggle(true), 'aria-label': `Leave out ${name}` }, 'not'),
    );
  }

  function update() {
    const used = currentTerms().filter(term => term.field === field).length;
    summary.textContent = used ? `${label} (${used})` : label;
    summary.classList.toggle('used', used > 0);
    if (!element.open) return;
    const focused = [...list.querySelectorAll('button')].findIndex(button => button === document.activeElement);
    const rows = [...countValues(report, field)]
      .sort((a, b) => b[1] - a[1])
      .slice(0, MENU_ROWS)
      .map(row);
    fill(list, rows.length ? rows : h('li', { class: 'muted' }, 'None among these tests'));
    list.querySelectorAll('button')[focused]?.focus();
  }

  return { element, update };
}

function currentTerms() {
  return parseQuery(currentRoute().params.q ?? '');
}

/** @param {string} field @param {string} value @param {boolean} negated */
function toggleTerm(field, value, negated) {
  const terms = currentTerms();
  const wasSet = terms.some(term => isTermOf(term, field, value) && term.negated === negated);
  const others = terms.filter(term => !isTermOf(term, field, value));
  setParams({ q: spellQuery(wasSet ? others : [...others, { field, value, negated }]) });
}

/** Among the tests that the other fields' terms leave. @param {RunReport} report @param {string} field */
function countValues({ tests }, field) {
  /** @type {Map<string, number>} */
  const counts = new Map();
  for (const test of matching(
    tests,
    currentTerms().filter(term => term.field !== field),
  )) {
    for (const value of FIELDS[field](test)) if (value) counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  return counts;
}

/** Whether the tests differ in the field. @param {Test[]} tests @param {string} field */
function tellsApart(tests, field) {
  const first = tests.length ? FIELDS[field](tests[0]) : [];
  return tests.some(test => {
    const values = FIELDS[field](test);
    return values.length !== first.length || values.some((value, index) => value !== first[index]);
  });
}
