// The reporter on the oldest Playwright that Runform promises to work with.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Project, config, repository } from './support.mjs';

const OLDEST = path.join(repository, 'fixtures/oldest-playwright/node_modules');

const SUITE = `const { test, expect } = require('@playwright/test');
  test('passed: attaches @smoke', ({}, info) => info.attach('note', { body: 'a note' }));
  test('failed: in a step', () => test.step('add', () => expect(1).toBe(2)));
  test('broken: throws', () => null.field);
  test('skipped: with a reason', () => test.skip(true, 'not today'));
  test('warning: flaky', ({}, info) => expect(info.retry).toBe(1));`;

test('Playwright 1.37 gives the right statuses live and under its merge-reports', async t => {
  const project = new Project(t, { 'playwright.config.js': config({ retries: 1, reporter: [['runform'], ['blob']] }), 'a.spec.js': SUITE }, OLDEST);
  assert.match((await project.playwright(['--version'])).stdout, /1\.37\./);

  await project.playwright(['test', '--list', '--reporter=runform']);
  assert.ok(!fs.existsSync(project.path('.testform')));
  for (const command of [['test'], ['merge-reports', '--reporter=runform', 'blob-report']]) {
    fs.rmSync(project.path('runform-report'), { recursive: true, force: true });
    const { stderr } = await project.playwright(command);
    const { run, tests } = project.results();
    assert.deepEqual([run.complete, run.notes], [true, []], stderr);
    assert.deepEqual(tests.map(test => test.status), ['passed', 'failed', 'broken', 'skipped', 'warning']);
    assert.deepEqual(tests[0].tags, ['@smoke']);
  }
});
