import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';

import { Project, config, repository } from './support.mjs';

const folder = path.join(repository, 'fixtures', 'causes');
const suite = Object.fromEntries(fs.readdirSync(folder).map(name => [name, fs.readFileSync(path.join(folder, name), 'utf8')]));

function groups(tests, keyOf) {
  const titles = new Map();
  for (const test of tests) titles.set(keyOf(test), [...(titles.get(keyOf(test)) ?? []), test.title]);
  return [...titles.values()].map(group => group.sort().join(' + ')).sort();
}

// Playwright gives no source for the inside of a boxed step, so that cause is known by its line number.
const hasSource = test => !test.title.startsWith('boxed step');
const causesByTitle = results => Object.fromEntries(results.tests.filter(hasSource).map(test => [test.title, test.cause]));

test('failures are grouped by root cause, under ids that survive edits and other routes', async t => {
  const settings = { reporter: [['runform'], ['blob']], timeout: 120_000, workers: 2, fullyParallel: true, expect: { timeout: 500 }, use: { actionTimeout: 500 } };
  const project = new Project(t, { ...suite, 'playwright.config.js': config(settings) });
  await project.playwright(['test']);
  const first = project.results();
  assert.equal(first.counts.failed + first.counts.broken, first.counts.total);
  assert.deepEqual(groups(first.tests, test => test.cause), groups(first.tests, test => test.title.split(':')[0]));
  const titles = first.causes.map(cause => cause.title);
  assert.equal(new Set(titles).size, titles.length, 'each cause has a title of its own');
  assert.ok(titles.includes("getByRole('button', { name: 'Pay now' }) was not found"), titles.join('\n'));

  const moved = Object.entries(suite).map(([name, source]) => [name, `// Moved\n\n// down\n\n${source}`]);
  const edited = new Project(t, { ...Object.fromEntries(moved), 'playwright.config.js': config({ ...settings, reporter: 'blob' }) });
  await edited.playwright(['test']);
  await edited.runform(['merge', 'blob-report']);
  assert.deepEqual(causesByTitle(edited.results()), causesByTitle(first));
});
