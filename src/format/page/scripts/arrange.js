// Which tests the list shows, in what order and in which groups.

import { isFailure } from './marks.js';
import { matching, parseQuery } from './query.js';
import { dotted, fullTitle } from './words.js';

/** @typedef {{ name: string, tests: Test[] }} Group */

/** Each puts lower keys first. @type {Record<string, { label: string, key: (test: Test) => number | string }>} */
export const SORTS = {
  '': { label: 'Failures first', key: urgency },
  slowest: { label: 'Slowest first', key: test => -test.duration },
  fastest: { label: 'Fastest first', key: test => test.duration },
  file: { label: 'Source order', key: test => test.index },
  title: { label: 'By title', key: test => fullTitle(test).toLowerCase() },
};

/** @type {Record<string, { label: string, name: (test: Test, report: RunReport) => string }>} */
export const GROUPINGS = {
  '': { label: 'No groups', name: () => '' },
  file: { label: 'By file', name: test => dotted(test.suite, test.file) },
  cause: { label: 'By cause', name: (test, { causes }) => causes.get(test.cause ?? '')?.title ?? 'No failure' },
  status: { label: 'By status', name: test => test.status.toUpperCase() },
  project: { label: 'By project', name: test => test.project || 'No project' },
  env: { label: 'By environment', name: test => test.environment ?? 'No environment' },
};

/** @type {Map<string, Test[]>} */
const sortedTests = new Map();

/** @param {RunReport} report @param {Record<string, string>} params @returns {Group[]} */
export function arrange(report, { q = '', sort = '', group = '' }) {
  const tests = matching(sortedBy(report.tests, Object.hasOwn(SORTS, sort) ? sort : ''), parseQuery(q));
  if (!group || !Object.hasOwn(GROUPINGS, group)) return [{ name: '', tests }];
  const groups = [...Map.groupBy(tests, test => GROUPINGS[group].name(test, report))].map(([name, tests]) => ({
    name,
    tests,
  }));
  const failures = (/** @type {Group} */ { tests }) => (tests[0].cause ? tests.length : 0);
  return group === 'cause' && !sort ? groups.sort((a, b) => failures(b) - failures(a)) : groups;
}

/** @param {Test[]} tests @param {string} sort */
function sortedBy(tests, sort) {
  let sorted = sortedTests.get(sort);
  if (!sorted) {
    const keys = tests.map(SORTS[sort].key);
    sorted = tests.toSorted(({ index: a }, { index: b }) => (keys[a] < keys[b] ? -1 : keys[a] > keys[b] ? 1 : 0));
    sortedTests.set(sort, sorted);
  }
  return sorted;
}

/** New failures, other failures, those in quarantine, then the rest. @param {Test} test */
function urgency({ status, change, quarantine }) {
  const rank = ['failed', 'broken', 'warning', 'passed', 'skipped'].indexOf(status);
  if (!isFailure(status)) return 10 + rank;
  return rank + (quarantine !== undefined ? 4 : change === 'new-failure' ? 0 : 2);
}
