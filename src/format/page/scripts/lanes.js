// Sorts a run's attempts into the timeline's lanes.

import { dotted, sourceName } from './words.js';

/**
 * @typedef {{ test: Test, attempt: Attempt, start: number, end: number }} Span Times count from the first attempt.
 * @typedef {{ name: string, spans: Span[] }} Lane Its spans are in order and do not overlap.
 * @typedef {{ name: string, lanes: Lane[], isPacked: boolean }} Machine
 */

const MOST_SOURCES = 64;

/** One for each shard. Where each test had a machine of its own, as under Endform, they are packed. @param {RunReport} report @returns {Machine[]} */
export function machinesOf({ run, tests }) {
  const ran = tests.flatMap(test =>
    test.attempts
      .filter(({ duration, ending }) => duration > 0 || ending !== 'skipped')
      .map(attempt => ({ test, attempt })),
  );
  const origin = ran.reduce((first, { attempt }) => Math.min(first, attempt.start), Infinity);
  const spans = ran.map(({ test, attempt }) => ({
    test,
    attempt,
    start: attempt.start - origin,
    end: attempt.start - origin + attempt.duration,
  }));
  spans.sort((a, b) => a.start - b.start);

  const bySource = [...Map.groupBy(spans, span => span.attempt.source)].sort(([a], [b]) => a - b);
  const isUnsharded = run.sources.every(source => !source.shard);
  const hasOneTestEach =
    bySource.length > 1 && bySource.every(([, own]) => own.every(span => span.test === own[0].test));
  if (hasOneTestEach || (isUnsharded && bySource.length > MOST_SOURCES)) {
    const environments = Map.groupBy(spans, ({ test }) => dotted(test.suite, test.environment) || 'All machines');
    return [...environments].map(([name, own]) => ({
      name,
      isPacked: true,
      lanes: packed(own).map(spans => ({ name: '', spans })),
    }));
  }
  const machines = bySource.map(([index, own]) => {
    const workers = [...Map.groupBy(own, span => span.attempt.worker)].sort(([a = 0], [b = 0]) => a - b);
    const lanes = workers.flatMap(([worker, spans]) =>
      worker === undefined ? packed(spans).map(spans => ({ name: '', spans })) : [{ name: `worker ${worker}`, spans }],
    );
    const source = run.sources[index];
    return { name: sourceName(source) || (bySource.length > 1 ? source.name : 'Workers'), lanes, isPacked: false };
  });
  return machines.sort((a, b) => a.name.localeCompare(b.name, 'en', { numeric: true }));
}

/** Into as few lanes as hold them. @param {Span[]} spans In the order they began. */
function packed(spans) {
  /** @type {Span[][]} */
  const lanes = [];
  /** @type {number[]} */
  const ends = [];
  for (const span of spans) {
    const free = ends.findIndex(end => end <= span.start);
    const lane = free < 0 ? lanes.length : free;
    (lanes[lane] ??= []).push(span);
    ends[lane] = span.end;
  }
  return lanes;
}
