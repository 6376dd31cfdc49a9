// What is known of a test beyond its attempts: quarantine, cause, annotations, history, and how to run it again.

import { commandLine, rerunCommand } from './commands.js';
import { h, linkified, section } from './dom.js';
import { icon, pastStatuses, statusWord } from './marks.js';
import { listAddress, testAddress } from './route.js';
import { dotted, plural, spellDuration, spellTime } from './words.js';

const ENDINGS = {
  passed: 'passed',
  failed: 'failed',
  timedOut: 'timed out',
  skipped: 'skipped',
  interrupted: 'interrupted',
};
const CHANGES = { 'new-failure': 'New failure', 'still-failing': 'Still failing', fixed: 'Fixed', new: 'New test' };

/** @param {RunReport} report @param {Test} test @param {number[]} pastDurations @returns {Child} */
export function testFacts(report, test, pastDurations) {
  return [
    quarantineFacts(test),
    test.annotations && section('Annotations', null, h('dl', {}, test.annotations.map(annotationEntry))),
    causeFacts(report, test),
    historyFacts(report.run, test, pastDurations),
    variantFacts(report, test),
    test.report && section('Execution report', null, h('p', {}, h('a', { href: test.report }, 'Open the Markdown file'))),
    // A test from another tool's JUnit file has a class where Playwright's have a script.
    /\.[cm]?[jt]sx?$/.test(test.file) && section('Run it again', null, commandLine(rerunCommand(report, test))),
  ];
}

/** @param {Annotation} annotation */
function annotationEntry({ type, description }) {
  return [h('dt', {}, linkified(type)), h('dd', {}, linkified(description ?? ''))];
}

/** @param {Test} test */
function quarantineFacts(test) {
  if (test.quarantine === undefined) return null;
  const attempt = test.attempts[test.deciding ?? 0];
  return section(
    'Quarantine',
    null,
    h(
      'dl',
      {},
      h('dt', {}, 'Rule'),
      h('dd', {}, h('code', {}, test.quarantine)),
      h('dt', {}, 'Original result'),
      h(
        'dd',
        {},
        statusWord(test.status),
        attempt?.ending && attempt.ending !== test.status && ` (${ENDINGS[attempt.ending]})`,
      ),
    ),
    h('p', { class: 'muted' }, 'Its result does not fail the run.'),
  );
}

/** @param {RunReport} report @param {Test} test */
function causeFacts({ run, causes }, test) {
  const cause = causes.get(test.cause ?? '');
  if (!cause || (cause.count === 1 && run.trend.length < 2)) return null;
  return section(
    'Cause',
    null,
    h('p', {}, cause.title),
    h(
      'p',
      { class: 'muted' },
      cause.count > 1 && [
        h('a', { href: listAddress(`cause:${cause.id}`) }, `Shared by ${plural(cause.count, 'test')}`),
        h('br'),
      ],
      run.trend.length > 1 && `First seen ${cause.firstSeen < run.start ? spellTime(cause.firstSeen) : 'in this run'}`,
    ),
  );
}

/** @param {Run} run @param {Test} test @param {number[]} durations */
function historyFacts(run, test, durations) {
  const past = pastStatuses(test);
  if (past.length < 2) return null;
  const longest = Math.max(...durations, 1);
  const columns = past.map((status, index) => {
    const { start, branch, commit } = run.trend[index];
    const label = dotted(
      status ? `${status.toUpperCase()} in ${spellDuration(durations[index])}` : 'Not in this run',
      spellTime(start),
      branch,
      commit,
    );
    const bar = status && h('i', { class: status, style: `height: ${(100 * durations[index]) / longest}%` });
    return h(
      'li',
      { title: label },
      h('span', {}, bar),
      status ? icon(status, label) : h('span', { class: 'unseen' }, label),
    );
  });
  return section(
    'History',
    h('span', { class: 'muted' }, `longest ${spellDuration(longest)}`),
    h('ol', { class: 'history', 'aria-label': 'Status and duration in recent runs, oldest first' }, columns),
    test.change && h('p', {}, `${CHANGES[test.change]} against ${run.baseline}.`),
    test.flakiness && h('p', {}, `Flaky in ${test.flakiness[0]} of ${plural(test.flakiness[1], 'run')}.`),
  );
}

/** The same test in other projects and environments. @param {RunReport} report @param {Test} test */
function variantFacts({ tests }, test) {
  const others = tests.filter(
    other =>
      other.line === test.line &&
      other.title === test.title &&
      other.file === test.file &&
      other.suite === test.suite &&
      other.repeat === test.repeat &&
      String(other.groups) === String(test.groups) &&
      other !== test,
  );
  const rows = others.map(other =>
    h(
      'li',
      {},
      icon(other.status),
      h('a', { href: testAddress(other, {}) }, dotted(other.project, other.environment) || 'No project'),
    ),
  );
  return rows.length > 0 && section('Also ran in', null, h('ul', { class: 'variants' }, rows));
}
