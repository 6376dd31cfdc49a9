// The reporter under real Playwright: live, under merge-reports, and when things go wrong.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Project, binary, blobs, config, repository, until } from './support.mjs';

const comparable = results => ({
  status: results.run.status,
  complete: results.run.complete,
  errors: results.run.errors.map(error => error.title),
  counts: results.counts,
  causes: results.causes.map(({ id, count }) => ({ id, count })),
  tests: results.tests,
});

const statuses = results => Object.fromEntries(results.tests.map(({ title, status }) => [title, status]));
const storedRuns = async project => JSON.parse((await project.runform(['runs', 'list', '--json'])).stdout);

const QUICK = `const { test, expect } = require('@playwright/test');
  test('passes', async ({}, info) => {
    require('fs').writeFileSync(info.outputPath('note.txt'), 'a note');
    await info.attach('note', { path: info.outputPath('note.txt') });
  });
  test('fails', () => expect(1).toBe(2));`;

const HANGING = `const { test } = require('@playwright/test');
  test('finishes', () => {});
  test('hangs', async () => {
    require('fs').writeFileSync('hanging', '');
    await new Promise(resolve => setTimeout(resolve, 20_000));
  });
  test('never starts', () => {});`;

test('one suite gives the same results live, under merge-reports and through merge', async t => {
  const live = new Project(t);
  fs.cpSync(path.join(repository, 'fixtures/suite'), live.root, { recursive: true });
  const run = await live.playwright(['test', '--reporter=blob,runform']);
  assert.equal(run.code, 1);
  assert.match(run.stderr, /FAILED/);
  const results = live.results();

  const key = JSON.parse(fs.readFileSync(path.join(repository, 'fixtures/expected/v1.66.json')));
  assert.equal(results.tests.length, key.tests.length);
  for (const { id, title, status, orStatus } of key.tests) {
    const found = results.tests.find(test => test.id === id);
    assert.ok([status, orStatus].includes(found.status), `${title}: ${found.status}, ${found.reason}`);
  }

  const merged = new Project(t);
  assert.equal((await merged.runform(['merge', live.path('blob-report')])).code, 0);
  assert.deepEqual(comparable(merged.results()), comparable(results));

  const replayed = new Project(t);
  fs.cpSync(live.path('blob-report'), replayed.path('blobs'), { recursive: true });
  assert.equal((await replayed.playwright(['merge-reports', '--reporter=runform', 'blobs'])).code, 0);
  assert.deepEqual(comparable(replayed.results()), comparable(results));
  assert.deepEqual([merged.results().run.id, replayed.results().run.id], [results.run.id, results.run.id]);

  await live.runform(['merge', 'blob-report']);
  assert.equal((await storedRuns(live)).length, 1, 'the same attempts by another route add no run');
});

for (const name of ['v1.66', 'v1.52', 'endform', 'endform-grouped', 'env-bot-name', 'env-tag', 'rerun', 'global-timeout', 'no-tests']) {
  test(`merge-reports and merge agree on ${name}`, async t => {
    const [merged, replayed] = [new Project(t), new Project(t)];
    fs.cpSync(blobs(name), replayed.path('blobs'), { recursive: true });
    await Promise.all([merged.runform(['merge', blobs(name)]), replayed.playwright(['merge-reports', 'blobs', '--reporter', 'runform'])]);
    const verdicts = ({ run, tests }) => [run.status, run.notes, run.endformReportUrl, tests.map(test => [test.key, test.status, test.quarantineRule, test.attempts.map(attempt => attempt.traceUrl)])];
    assert.deepEqual(verdicts(replayed.results()), verdicts(merged.results()));
  });
}

for (const name of ['v1.66', 'endform', 'env-bot-name', 'rerun']) {
  test(`a blob that merge-reports made of ${name} gives the same statuses`, async t => {
    const [merged, twice] = [new Project(t), new Project(t)];
    fs.cpSync(blobs(name), twice.path('blobs'), { recursive: true });
    await Promise.all([merged.runform(['merge', blobs(name)]), twice.playwright(['merge-reports', 'blobs', '--reporter=blob'])]);
    assert.equal((await twice.runform(['merge', 'blob-report'])).code, 0);
    const verdicts = ({ tests }) => tests.map(test => [test.key, test.status]);
    assert.deepEqual(verdicts(twice.results()), verdicts(merged.results()));
  });
}

test('under merge-reports a missing shard is named, and the exit code stays', async t => {
  const project = new Project(t);
  fs.cpSync(blobs('v1.66'), project.path('all blobs'), { recursive: true });
  fs.rmSync(project.path('all blobs/report-3.zip'));
  assert.equal((await project.playwright(['merge-reports', '--reporter=runform', 'all blobs'])).code, 0);
  assert.deepEqual(project.results().run.problems, ['Shard 3 of 3 is missing']);
});

test('an ESM config passes options, and a live shard is labelled but complete', async t => {
  const project = new Project(t, {
    'package.json': '{ "type": "module" }',
    'playwright.config.ts': `import type { RunformOptions } from 'runform';
      const options: RunformOptions = { out: 'reports/{run}', plan: 'smoke', format: ['json'], rules: [{ match: /ON PURPOSE/i, status: 'failed' }] };
      export default { fullyParallel: true, reporter: [['runform', options]] };`,
    'a.spec.ts': `import { test } from '@playwright/test';
      test('throws', () => { throw new Error('on purpose'); });
      test('is in the other shard', () => {});`,
  });
  assert.equal((await project.playwright(['test', '--shard=1/2'])).code, 1);
  const [id] = fs.readdirSync(project.path('reports'));
  const results = project.results(`reports/${id}`);
  assert.deepEqual([results.run.id, results.run.plan, results.run.complete], [id, 'smoke', true]);
  assert.match(results.run.notes[0], /shard 1 of 2/);
  assert.deepEqual(statuses(results), { throws: 'failed' });
  assert.ok(!fs.existsSync(project.path(`reports/${id}/index.html`)));
});

test('--list records nothing', async t => {
  const project = new Project(t, { 'playwright.config.js': config(), 'a.spec.js': QUICK });
  assert.equal((await project.playwright(['test', '--list'])).code, 0);
  assert.deepEqual(fs.readdirSync(project.root).filter(name => /testform|runform|utils/.test(name)), []);
});

test('watch mode records each of its runs', async t => {
  const project = new Project(t, { 'playwright.config.js': config(), 'a.spec.js': QUICK });
  const watching = project.playwright(['test'], { env: { PWTEST_WATCH: '1' } });
  t.after(() => watching.child.kill());
  for (const count of [1, 2]) {
    await until(() => watching.output.stdout.split('Waiting for file changes').length > count);
    watching.child.stdin.write('\r');
    await until(async () => (await storedRuns(project)).length === count);
  }
  assert.ok((await storedRuns(project)).every(run => run.build.watch && run.counts.total === 2));
});

for (const [fault, files, env, message] of [
  ['is missing', {}, { RUNFORM_BINARY: 'no-such-program' }, /cannot be started/],
  ['refuses the settings', { 'runform.yml': 'plann: smoke' }, {}, /did you mean `plan`/],
]) {
  test(`when the daemon ${fault}, the events are kept for merge`, async t => {
    const project = new Project(t, { 'playwright.config.js': config(), 'a.spec.js': QUICK, ...files });
    const run = await project.playwright(['test', '--grep=passes'], { env });
    assert.equal(run.code, 0);
    assert.match(run.stderr, message);
    const [[, folder], ...others] = run.stderr.matchAll(/runform merge "(.*)"/g);
    assert.deepEqual(others, []);
    if (process.platform !== 'win32') assert.equal(fs.statSync(folder).mode & 0o077, 0);

    for (const name of ['runform.yml', 'test-results']) fs.rmSync(project.path(name), { recursive: true, force: true });
    assert.equal((await project.runform(['merge', folder])).code, 0);
    const [{ attempts }] = project.results().tests;
    assert.equal(project.read(`runform-report/${attempts[0].attachments[0].path}`), 'a note');
    assert.ok(!fs.existsSync(folder));
  });
}

/** Starts a run in its own process group, and waits until its second test hangs with the first on record. */
async function hangingRun(t) {
  const project = new Project(t, { 'playwright.config.js': config(), 'a.spec.js': HANGING });
  const running = project.playwright(['test'], { detached: true });
  const journals = project.path('.testform/results/journals');
  await until(() => fs.existsSync(project.path('hanging')) && fs.existsSync(journals));
  await until(() => fs.readdirSync(journals).some(name => fs.readFileSync(path.join(journals, name), 'utf8').includes('"attempt"')));
  return { project, running, signalAll: signal => process.kill(-running.child.pid, signal) };
}

const STOPPED = { finishes: 'passed', hangs: 'broken', 'never starts': 'broken' };
const posix = { skip: process.platform === 'win32' };

test('Ctrl-C ends in a whole report', posix, async t => {
  const { project, running, signalAll } = await hangingRun(t);
  signalAll('SIGINT');
  assert.equal((await running).code, 130);
  assert.deepEqual([statuses(project.results()), project.results().run.complete], [STOPPED, true]);
});

test('when Playwright is killed, the daemon reports what had finished', posix, async t => {
  const { project, running } = await hangingRun(t);
  running.child.kill('SIGKILL');
  await until(() => fs.existsSync(project.path('runform-report/index.html')));
  assert.deepEqual([statuses(project.results()), project.results().run.complete], [STOPPED, false]);
});

test('when everything is killed, the next command keeps what had finished', posix, async t => {
  const { project, running, signalAll } = await hangingRun(t);
  assert.deepEqual(await storedRuns(project), [], 'a live run is not taken for a dead one');
  signalAll('SIGKILL');
  await running;
  const rendered = await project.runform(['render']);
  assert.equal(rendered.code, 3, rendered.stderr);
  assert.deepEqual(statuses(project.results()), STOPPED);
  assert.deepEqual(fs.readdirSync(project.path('.testform/results/journals')), []);
});

test('when the daemon is killed, merging the kept events loses and doubles nothing', posix, async t => {
  const project = new Project(t, {
    'playwright.config.js': config({ reporter: [['runform', { plan: 'smoke', suite: 'shop', mask: 'note$' }]] }),
    'daemon.sh': `#!/bin/sh\necho $$ > daemon.pid\nexec "${binary}" "$@"\n`,
    'a.spec.js': `${QUICK}
      test('waits', () => expect.poll(() => require('fs').existsSync('killed'), { timeout: 25_000 }).toBe(true));
      test('comes after', () => {});`,
  });
  fs.chmodSync(project.path('daemon.sh'), 0o755);
  const running = project.playwright(['test'], { env: { RUNFORM_BINARY: project.path('daemon.sh') } });
  const journals = project.path('.testform/results/journals');
  await until(() => fs.existsSync(journals) && fs.readdirSync(journals).some(name => fs.readFileSync(path.join(journals, name), 'utf8').includes('"attempt"')));
  process.kill(Number(project.read('daemon.pid')), 'SIGKILL');
  project.write('killed', '');
  const { code, stderr } = await running;
  assert.equal(code, 1);

  assert.equal((await project.runform(['merge', stderr.match(/runform merge "(.*)"/)[1]])).code, 0);
  const { run, tests } = project.results();
  assert.deepEqual(tests.map(test => [test.status, test.attempts.length]), [['passed', 1], ['failed', 1], ['passed', 1], ['passed', 1]]);
  assert.equal(project.read(`runform-report/${tests[0].attempts[0].attachments[0].path}`), 'a [masked]');
  assert.deepEqual((await storedRuns(project)).map(({ id }) => id), [run.id]);
  assert.deepEqual([run.plan, tests[0].suite], ['smoke', 'shop']);
});

test('two plans whose result files begin in the same second stay two runs', async t => {
  const junit = (time, result) => `<testsuite name="shop" timestamp="2026-05-04T10:00:00"><testcase name="pays" time="${time}">${result}</testcase></testsuite>`;
  const project = new Project(t, { 'eu.xml': junit(0.4, '<failure message="declined"/>'), 'us.xml': junit(0.3, '') });
  for (const plan of ['eu', 'us', 'eu']) await project.runform(['merge', `${plan}.xml`, '--plan', plan]);
  assert.deepEqual((await storedRuns(project)).map(run => `${run.plan} ${run.status}`).sort(), ['eu failed', 'us passed']);
});
