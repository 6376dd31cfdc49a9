// Real Playwright shards that stream to `runform serve`, and its dashboard in a real browser.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { after, test } from 'node:test';
import { chromium } from '@playwright/test';
import axe from 'axe-core';
import { Project, blobs, config, launchOptions, until } from './support.mjs';

const TOKEN = 'a-token-for-these-tests';
const SECRET = 'only-the-shard-knows-this';

const browser = await chromium.launch(launchOptions);
after(() => browser.close());

/** Each shard stops twice, until the test has made the file of that name. */
const spec = area => `
  const { test, expect } = require('@playwright/test');
  const fs = require('node:fs');
  const waitFor = file => expect.poll(() => fs.existsSync(file), { timeout: 0, intervals: [100] }).toBe(true);
  test('${area} passes', async ({}, info) => info.attach('log', { body: '${area} ' + process.env.SHOP_PASSWORD }));
  test('${area} <b>fails</b>', () => expect(process.env.SHOP_PASSWORD).toBe('${area}'));
  test('${area} waits for the kill', () => waitFor('killed'));
  test('${area} is flaky', async ({}, info) => {
    await info.attach('while away', { body: '${area} ' + info.retry });
    expect(info.retry).toBe(1);
  });
  test('${area} waits for the restart', () => waitFor('restarted'));
  test('${area} breaks', () => { throw new Error('no database'); });
  test.skip('${area} is left out', () => {});
`;

/** A folder to run servers in. The last one is killed before the folder is removed. */
function serverHome(t) {
  let running;
  const kill = () => (running?.child.kill('SIGKILL'), running);
  t.after(kill);
  const home = new Project(t);
  const serve = (port = 0, env = {}) => {
    running = home.runform(['serve', '--port', String(port)], { env });
    return until(() => running.output.stdout.trim());
  };
  return { home, serve, kill };
}

async function open(t, url, options) {
  const context = await browser.newContext(options);
  t.after(() => context.close());
  context.setDefaultTimeout(90_000);
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run());
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
}

const essence = ({ run, counts, causes, tests }) => ({ id: run.id, status: run.status, problems: run.problems, counts, causes, tests });

test('four shards give what their blobs give, though the server is killed and restarted in mid-run', async t => {
  const { home, serve, kill } = serverHome(t);
  const env = { RUNFORM_TOKEN: TOKEN };
  const url = await serve(0, env);
  const page = await open(t, url, { httpCredentials: { username: '', password: TOKEN } });
  await page.getByText('No shard is sending').waitFor();

  const files = Object.fromEntries(['cart', 'login', 'orders', 'search'].map(area => [`${area}.spec.js`, spec(area)]));
  files['playwright.config.js'] = config({ retries: 1, workers: 1, timeout: 0, reporter: [['blob'], ['runform', { server: url }]] });
  const machines = [1, 2, 3, 4].map(() => new Project(t, files));
  const ci = { ...env, SHOP_PASSWORD: SECRET, BUILDKITE: 'true', BUILDKITE_BUILD_ID: 'build-77', BUILDKITE_BRANCH: 'main' };
  const shards = machines.map((machine, index) => machine.playwright(['test', `--shard=${index + 1}/4`], { env: ci }));
  t.after(() => shards.forEach(({ child }) => child.kill()));

  const active = page.getByRole('article').filter({ hasText: 'build-77' });
  await active.getByText('8 of 28 tests · 4 jobs sending').waitFor();
  await active.getByRole('cell', { name: 'login <b>fails</b>' }).waitFor();
  await assertAccessible(page);

  await kill();
  await page.getByText('The server does not answer').waitFor();
  machines.forEach(machine => machine.write('killed', ''));
  await until(() => shards.every(({ output }) => output.stderr.includes('is away')));
  await serve(new URL(url).port, env);
  await active.getByText('16 of 28 tests').waitFor();
  await page.getByText('The server does not answer').waitFor({ state: 'hidden' });
  machines.forEach(machine => machine.write('restarted', ''));
  for (const { code, stderr } of await Promise.all(shards)) {
    assert.equal(code, 1);
    assert.match(stderr, /the server has the results/);
  }

  await page.getByText('4 tests gave different results').waitFor();
  await assertAccessible(page);
  const local = new Project(t);
  await local.runform(['merge', ...machines.map(machine => machine.path('blob-report'))], { env: ci });
  const expected = essence(local.results());
  assert.deepEqual(expected.counts, { total: 28, passed: 12, failed: 4, warning: 4, broken: 4, skipped: 4, quarantined: 0 });
  assert.deepEqual(fs.readdirSync(home.path('.testform/results/runs')), [expected.id]);
  const served = await page.request.get(`${url}runs/${expected.id}/results.json`);
  assert.deepEqual(essence(await served.json()), expected);
  assert.deepEqual(...[home, local].map(project => fs.readdirSync(project.path('.testform/attachments')).sort()));
  for (const file of fs.readdirSync(home.path('.testform'), { recursive: true, withFileTypes: true })) {
    if (file.isFile()) assert.ok(!fs.readFileSync(`${file.parentPath}/${file.name}`).includes(SECRET), file.name);
  }

  await page.getByRole('link', { name: 'orders is flaky' }).click();
  await page.getByRole('heading', { name: 'orders is flaky' }).waitFor();
});

test('a run whose server stays away has its own reports, and is sent later', async t => {
  const { home, serve, kill } = serverHome(t);
  const url = await serve();
  await kill();
  const machine = new Project(t, {
    'playwright.config.js': config({ reporter: [['runform', { server: url, runId: 5 }]] }),
    'one.spec.js': `require('@playwright/test').test('passes', () => {});`,
  });
  const { code, stderr } = await machine.playwright(['test']);
  assert.equal(code, 0);
  assert.match(stderr, /kept in .* for `runform send`/);

  await serve(new URL(url).port);
  assert.equal((await machine.runform(['send', '--server', url])).code, 0);
  await until(() => fs.existsSync(home.path(`.testform/results/runs/${machine.results().run.id}`)));
});

test('merge-reports sends the blobs that it replays, with their shard numbers', async t => {
  const url = await serverHome(t).serve();
  const machine = new Project(t);
  // Playwright unpacks the blobs where they are.
  fs.cpSync(blobs('v1.66'), machine.path('blobs'), { recursive: true });
  await machine.playwright(['merge-reports', '--reporter', 'runform', 'blobs'], { env: { RUNFORM_SERVER: url } });
  const expected = essence(machine.results());
  const served = await until(() => fetch(`${url}runs/${expected.id}/results.json`).then(answer => answer.ok && answer.json()));
  assert.deepEqual(essence(served), expected);
});

test('runs from elsewhere get trends and reports, which another origin can neither read nor add to', async t => {
  const { home, serve } = serverHome(t);
  const url = await serve();
  for (const version of ['v1.57', 'v1.66']) await home.runform(['merge', blobs(version)]);
  const page = await open(t, url);
  await page.getByRole('heading', { name: 'Trends' }).waitFor();
  await assertAccessible(page);
  await page.getByRole('link', { name: /^@tr-2 / }).click();
  await page.getByText('FAILED').first().waitFor();
  const report = page.url();

  const site = http.createServer((_, response) => response.setHeader('content-type', 'text/html').end(`<a href="${url}">Dashboard</a>`));
  t.after(() => site.close().closeAllConnections());
  await once(site.listen(0, '127.0.0.1'), 'listening');
  await page.goto(`http://127.0.0.1:${site.address().port}/`);
  const outcomes = await page.evaluate(async ([server, results]) => {
    const stream = `${server}api/v1/runs/00000000000000aa/streams/00000000000000bb?offset=0`;
    await fetch(stream, { method: 'POST', mode: 'no-cors', body: '{"runId":"planted"}\n' }).catch(() => {});
    return Promise.all([server, results].map(address => fetch(address).then(() => 'read', () => 'refused')));
  }, [url, `${report}results.json`]);
  assert.deepEqual(outcomes, ['refused', 'refused']);
  assert.deepEqual(fs.readdirSync(home.path('.testform/server/streams')), []);
  await page.getByRole('link').click();
  await page.getByText('No shard is sending').waitFor();
});
