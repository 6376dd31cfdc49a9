// The page of one test.

import { arrange } from './arrange.js';
import { isTrace } from './attachments.js';
import { attemptPanel } from './attempt.js';
import { fill, h, tabs } from './dom.js';
import { badges, icon, statusWord } from './marks.js';
import { spellQuery } from './query.js';
import { loadDetail, loadPastDurations } from './report.js';
import { address, listAddress, navigate, setParams, testAddress } from './route.js';
import { testFacts } from './test-facts.js';
import { ownTitle, spellDuration, spellNumber, spellPlace } from './words.js';

/** @param {RunReport} report @param {Test} test @param {Record<string, string>} params @returns {Promise<View>} */
export async function testView(report, test, { q, group, sort }) {
  const { run } = report;
  const listed = arrange(report, { q, group, sort }).flatMap(({ tests }) => tests);
  const place = listed.indexOf(test);
  const neighbour = (/** @type {number} */ step) =>
    place >= 0 && listed[place + step] && testAddress(listed[place + step], { q, group, sort });
  const ways = { Escape: address('tests', { q, group, sort }), k: neighbour(-1), j: neighbour(1) };

  const panel = h('div', { class: 'attempt' });
  const switcher = tabs(
    'Attempts',
    test.attempts.map((_, index) => attemptName(test, index)),
    panel,
    index => setParams({ attempt: String(index + 1) }, { replace: true }),
  );
  /** @type {Attempt | undefined} */
  let shown;

  return {
    element: h(
      'article',
      { class: 'test' },
      h(
        'nav',
        { class: 'pager', 'aria-label': 'Other tests' },
        h('a', { href: ways.Escape, title: 'Esc' }, q ? '← Search results' : '← All tests'),
        place >= 0 && h('span', { class: 'muted' }, `${spellNumber(place + 1)} of ${spellNumber(listed.length)}`),
        h('a', { href: ways.k || undefined, title: 'K' }, 'Previous'),
        h('a', { href: ways.j || undefined, title: 'J' }, 'Next'),
      ),
      testHeading(test),
      h(
        'div',
        { class: 'columns' },
        h(
          'div',
          {},
          test.attempts.length
            ? [switcher.element, panel]
            : h('p', { class: 'absent' }, 'No attempt of this test was recorded.'),
        ),
        h('div', { class: 'aside' }, testFacts(report, test, await loadPastDurations(run, test))),
      ),
    ),
    async update({ params }) {
      const attempt = test.attempts[Number(params.attempt) - 1] ?? test.attempts[telling(test)];
      if (attempt === shown) return;
      shown = attempt;
      switcher.mark(test.attempts.indexOf(attempt));
      const detail = await loadDetail(run, attempt);
      if (attempt === shown) fill(panel, attemptPanel(run, test, attempt, detail));
    },
    onKey(key) {
      const way = (key === 'Escape' || key === 'j' || key === 'k') && ways[key];
      if (way) navigate(way);
      return Boolean(way);
    },
  };
}

/** The attempt to show first: for a flaky test, the one that failed. @param {Test} test */
function telling(test) {
  const failed = test.flaky ? test.attempts.findIndex(attempt => attempt.message !== undefined) : -1;
  return failed >= 0 ? failed : (test.deciding ?? 0);
}

/** @param {Test} test @param {number} index */
function attemptName(test, index) {
  const { status = test.status, duration, attachments } = test.attempts[index];
  // Playwright usually traces just one attempt of several.
  const trace = test.attempts.length > 1 && attachments?.some(isTrace) && [' ', h('span', { class: 'badge' }, 'trace')];
  return [icon(status), `Attempt ${index + 1} `, h('span', { class: 'muted' }, spellDuration(duration)), trace];
}

/** @param {Test} test */
function testHeading(test) {
  /** @param {string} field @param {string | undefined} value @param {string} [label] */
  const filterLink = (field, value, label = value) =>
    value && h('a', { href: listAddress(spellQuery([{ field, value, negated: false }])) }, label);
  return h(
    'header',
    {},
    h('h1', {}, test.groups && h('span', { class: 'muted' }, `${test.groups.join(' › ')} › `), ownTitle(test)),
    h(
      'p',
      { class: 'links' },
      filterLink('file', test.file, spellPlace(test)),
      filterLink('suite', test.suite),
      filterLink('project', test.project),
      filterLink('env', test.environment),
      test.tags?.map(tag => filterLink('tag', tag)),
    ),
    h(
      'p',
      { class: `outcome ${test.status}` },
      statusWord(test.status),
      h('span', { class: 'reason' }, test.reason),
      badges(test),
    ),
  );
}
