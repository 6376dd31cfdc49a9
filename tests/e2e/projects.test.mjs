// Setup and teardown projects under real Playwright, in shards, re-runs and runs that stop early.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project, config } from './support.mjs';

const projects = [
  { name: 'setup', testMatch: 'setup.js', teardown: 'teardown', retries: 1 },
  { name: 'teardown', testMatch: 'teardown.js' },
  { name: 'shop', testMatch: '*.spec.js', dependencies: ['setup'] },
];
const file = body => `const { test, expect } = require('@playwright/test');\n${body}`;
const FILES = {
  'playwright.config.js': config({ projects, workers: 1 }),
  'setup.js': file(`test('signs in', ({}, { retry }) => expect(retry === 0 && process.env.FLAKY).toBeFalsy());`),
  'teardown.js': file(`test('cleans up', () => {});`),
  'a.spec.js': file(`test('pays', () => expect(process.env.DOWN).toBeFalsy());`),
  'b.spec.js': file(`test('browses', () => {});`),
};

const statuses = project => Object.fromEntries(project.results().tests.map(({ title, status }) => [title, status]));
const blob = (project, name, args, env) =>
  project.playwright(['test', '--reporter=blob', ...args], { env: { PLAYWRIGHT_BLOB_OUTPUT_DIR: `blobs/${name}`, ...env } });

test('--last-failed is a further attempt, though it repeats the setup and the teardown', async t => {
  const project = new Project(t, FILES);
  await blob(project, 'first', [], { DOWN: '1' });
  await blob(project, 'again', ['--last-failed']);
  await project.runform(['merge', 'blobs']);
  assert.deepEqual(statuses(project), { pays: 'warning', browses: 'passed', 'signs in': 'passed', 'cleans up': 'passed' });
  assert.deepEqual(project.results().run.notes, []);
});

test('a teardown in every shard is not taken for a shard run twice, nor are repeats', async t => {
  const project = new Project(t, FILES);
  for (const shard of [1, 2]) await blob(project, shard, [`--shard=${shard}/2`, '--repeat-each=2']);
  await project.runform(['merge', 'blobs']);
  const { run, counts } = project.results();
  assert.deepEqual([run.status, run.notes, counts.total], ['passed', [], 6]);
});

test('a flaky setup does not excuse a test that recorded nothing', { skip: process.platform === 'win32' }, async t => {
  const interrupting = file(`test('pays', async () => { process.kill(process.ppid, 'SIGINT'); await new Promise(() => {}); });`);
  const project = new Project(t, { ...FILES, 'a.spec.js': interrupting });
  await project.playwright(['test'], { env: { FLAKY: '1' } });
  const { 'signs in': setup, browses } = statuses(project);
  assert.deepEqual([setup, browses], ['warning', 'broken']);
});
