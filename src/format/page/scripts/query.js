// The search box's language: words, "phrases", field:value and @tag, each negated by a leading - or !.

import { isFailure } from './marks.js';
import { fullTitle, whereabouts } from './words.js';

/** @typedef {{ field: string, value: string, negated: boolean }} Term The field is empty for free text. */

/** The values that a test has in each field. @type {Record<string, (test: Test) => (string | false | undefined)[]>} */
export const FIELDS = {
  status: test => [test.status],
  change: test => [test.change],
  cause: test => [test.cause],
  project: test => [test.project],
  env: test => [test.environment],
  suite: test => [test.suite],
  file: test => [test.file],
  tag: test => test.tags ?? [],
  is: test => [
    isFailure(test.status) && 'failing',
    Boolean(test.flaky || test.flakiness) && 'flaky',
    test.quarantine !== undefined && 'quarantined',
    test.attempts.length > 1 && 'retried',
  ],
};

/** The short ones are those of Playwright's report. */
const FIELD_ALIASES = new Map([
  ['s', 'status'],
  ['p', 'project'],
  ['environment', 'env'],
]);

/** @param {string} query @returns {Term[]} */
export function parseQuery(query) {
  const tokens = query
    .replace(/[“”]/g, '"')
    .matchAll(/([-!](?=\S))?(?:([a-z]+):(?=\S))?(?:"((?:\\.|[^"])*)"?|(\S+))/gi);
  return [...tokens].map(([, sign, name = '', quoted, bare]) => {
    const field = FIELD_ALIASES.get(name.toLowerCase()) ?? name.toLowerCase();
    const [value, negated] = [quoted?.replace(/\\(["\\])/g, '$1') ?? bare, Boolean(sign)];
    if (field === 'status' && folded(value) === 'flaky') return { field: 'is', value, negated };
    if (field === 'tag') return { field, value: value.replace(/^@?/, '@'), negated };
    if (Object.hasOwn(FIELDS, field)) return { field, value, negated };
    if (name) return { field: '', value: `${name}:${value}`, negated };
    return { field: bare?.startsWith('@') ? 'tag' : '', value, negated };
  });
}

/** @param {Term[]} terms */
export function spellQuery(terms) {
  const spelt = terms.map(({ field, value, negated }) => {
    const needsQuotes = /[\s"]|^$/.test(value) || (!field && /^[-!@]|:/.test(value));
    const text = needsQuotes ? `"${value.replace(/["\\]/g, '\\$&')}"` : value;
    const prefix = !field || (field === 'tag' && !needsQuotes) ? '' : `${field}:`;
    return `${negated ? '-' : ''}${prefix}${text}`;
  });
  return spelt.join(' ');
}

/** @param {Term} term @param {string} field @param {string} value */
export function isTermOf(term, field, value) {
  return term.field === field && folded(term.value) === folded(value);
}

/**
 * Every term must hold, except that a test has only one status, project and so on: of those, any may.
 * @param {Test[]} tests @param {Term[]} terms
 */
export function matching(tests, terms) {
  const isAlternative = (/** @type {Term} */ term) => !term.negated && !['', 'tag', 'is'].includes(term.field);
  const clauses = [...Map.groupBy(terms, term => (isAlternative(term) ? term.field : term)).values()];
  return clauses.reduce((left, clause) => {
    const checks = clause.map(checkOf);
    return left.filter(test => checks.some(check => check(test)));
  }, tests);
}

/** @param {Term} term @returns {(test: Test) => boolean} */
function checkOf({ field, value, negated }) {
  const wanted = folded(value);
  if (!field) return test => searchTextOf(test).includes(wanted) !== negated;
  /** @param {string | false | undefined} own */
  const fits = own =>
    typeof own === 'string' && (field === 'file' ? folded(own).includes(wanted) : folded(own) === wanted);
  return test => FIELDS[field](test).some(fits) !== negated;
}

/** @param {Test} test */
export function searchTextOf(test) {
  return (test.searchText ??= folded(
    [
      [...(test.groups ?? []), test.title].join(' '),
      test.repeat ? fullTitle(test) : '',
      whereabouts(test).replaceAll('·', '\n'),
      test.tags?.join(' '),
      test.status === 'passed' ? '' : test.reason,
      ...(test.annotations ?? []).map(({ type, description }) => `${type} ${description ?? ''}`),
      ...test.attempts.map(attempt => attempt.message),
    ].join('\n'),
  ));
}

/** Without letter case, accents or the marks between titles. @param {string} text */
function folded(text) {
  const lower = text.toLowerCase();
  return /[^\t-~]/.test(lower) ? lower.normalize('NFD').replace(/[\u0300-\u036f]|› ?/g, '') : lower;
}
