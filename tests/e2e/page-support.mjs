// Reports to look at, and a browser that notices whatever a report should never do.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import axe from 'axe-core';
import { Project, config, repository, until } from './support.mjs';

/** Runs `merge` or `render`, and returns the address of the page that it wrote. */
export async function publish(project, args, out = 'runform-report') {
  const { code, stderr } = await project.runform([...args, '--out', out]);
  assert.ok(code === 0 || code === 3, stderr);
  return pathToFileURL(project.path(`${out}/index.html`)).href;
}

/** Runs the suite in `fixtures/page` on a good release and then on a bad one, and merges both. */
export async function recordShop(t) {
  const project = new Project(t, {
    'playwright.config.js': config({
      testDir: 'tests',
      retries: 1,
      workers: 2,
      reporter: 'blob',
      expect: { timeout: 1000 },
      use: { screenshot: 'only-on-failure', trace: 'on-first-retry', viewport: { width: 640, height: 360 } },
      projects: [{ name: 'desktop' }, { name: "Ann's phone", testMatch: 'prices.spec.js' }],
    }),
  });
  fs.cpSync(path.join(repository, 'fixtures/page'), project.path('tests'), { recursive: true });
  const record = async (RELEASE, flags, out) => {
    await project.playwright(['test', ...flags], { env: { RELEASE } });
    return publish(project, ['merge', 'blob-report'], out);
  };
  return { project, good: await record('good', ['--update-snapshots'], 'good'), bad: await record('bad', []) };
}

/** Starts `runform open` and returns its address. */
export async function serve(t, project, ...args) {
  const { child, output } = project.runform(['open', '--no-browser', '--port', '0', ...args]);
  t.after(() => child.kill());
  return until(() => output.stdout.trim());
}

/** Opens `url`. The test fails if the page logs an error or asks for anything outside its own folder. */
export async function visit(t, browser, url, options = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(15_000);
  const faults = [];
  const folder = new URL('.', url).href;
  context.on('console', message => message.type() === 'error' && faults.push(message.text()));
  context.on('weberror', error => faults.push(error.error().stack));
  context.on(
    'request',
    request => request.url().startsWith(folder) || /^(data|blob):/.test(request.url()) || faults.push(request.url()),
  );
  t.after(async () => {
    await context.close();
    assert.deepEqual(faults, []);
  });
  const page = await context.newPage();
  await page.goto(url);
  return page;
}

export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const { violations } = await page.evaluate(() => window.axe.run({ preload: false }));
  const serious = violations.filter(({ impact }) => impact === 'serious' || impact === 'critical');
  assert.deepEqual(
    serious.flatMap(({ id, nodes }) => nodes.map(node => `${id}: ${node.html} ${node.failureSummary}`)),
    [],
    page.url(),
  );
}
