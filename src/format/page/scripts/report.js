// The run's data: the tests at once, and the rest when a test is opened.

import { blockArrival, inflateBlock } from './blocks.js';

/** @type {{ batch: number, lines: string[] } | undefined} */
let lastBatch;

/** @returns {Promise<RunReport>} */
export async function loadReport() {
  /** @type {Run} */
  const run = JSON.parse(await inflateBlock('run'));
  const blocks = Array.from({ length: Math.ceil(run.tests / run.testsPerBlock) }, (_, block) =>
    inflateBlock(`tests-${block}`).then(JSON.parse),
  );
  /** @type {Test[]} */
  const tests = (await Promise.all(blocks)).flat();
  tests.forEach((test, index) => {
    test.index = index;
    test.duration = test.attempts.reduce((sum, attempt) => sum + attempt.duration, 0);
  });
  return { run, tests, causes: new Map(run.causes.map(cause => [cause.id, cause])) };
}

/** @param {Run} run @param {Attempt} attempt @returns {Promise<Detail>} */
export async function loadDetail(run, { detail: [batch, line], message }) {
  if (!run.hasDetails) return { errors: message ? [{ message }] : [] };
  await blockArrival(`details-${batch}`);
  if (lastBatch?.batch !== batch) lastBatch = { batch, lines: (await inflateBlock(`details-${batch}`)).split('\n') };
  return JSON.parse(lastBatch.lines[line]);
}

/** One for each run of the trend. @param {Run} run @param {Test} test @returns {Promise<number[]>} */
export async function loadPastDurations({ testsPerBlock }, { index }) {
  return JSON.parse(await inflateBlock(`durations-${Math.floor(index / testsPerBlock)}`))[index % testsPerBlock];
}
