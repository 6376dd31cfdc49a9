// The HTML report of runs of other shapes: Endform's, empty, incomplete and long ones.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, test } from 'node:test';
import { chromium, expect } from '@playwright/test';
import { assertAccessible, publish, visit } from './page-support.mjs';
import { Project, blobs, config, launchOptions } from './support.mjs';

const browser = await chromium.launch(launchOptions);
after(() => browser.close());

test('an Endform run links to its report and traces, and packs its timeline', async t => {
  const project = new Project(t);
  const page = await visit(t, browser, await publish(project, ['merge', blobs('endform')]));
  const { run, tests } = project.results();
  await expect(page.getByRole('link', { name: 'Endform report' })).toHaveAttribute('href', run.endformReportUrl);

  const { key, attempts } = tests.find(({ attempts }) => attempts.length === 1 && attempts[0].otelTraceUrl);
  await page.goto(`${page.url()}#test/${key}`);
  await expect(page.getByRole('link', { name: 'Endform trace' })).toHaveAttribute('href', attempts[0].traceUrl);
  await expect(page.getByRole('link', { name: 'OpenTelemetry trace' })).toHaveAttribute(
    'href',
    attempts[0].otelTraceUrl,
  );

  await page.getByRole('link', { name: 'Timeline' }).click();
  await expect(page.locator('canvas')).toHaveCount(1);
  await expect(page.getByText(/up to \d+ at once/)).toBeVisible();
});

test('an empty run says so in every view', async t => {
  const page = await visit(t, browser, await publish(new Project(t), ['merge', blobs('no-tests')]));
  await expect(page.getByRole('heading', { level: 1 })).toContainText('BROKEN No tests ran');
  for (const [view, words] of [
    ['Tests', 'This run has no tests'],
    ['Timeline', 'No test ran'],
    ['Overview', 'Errors outside tests'],
  ]) {
    await page.getByRole('navigation').getByRole('link', { name: view }).click();
    await expect(page.getByText(words).last()).toBeVisible();
    await assertAccessible(page);
  }
});

test('an incomplete run says so above every view, and each of its tests opens', async t => {
  const project = new Project(t);
  const shards = fs
    .readdirSync(blobs('v1.66'))
    .filter(name => name.endsWith('.zip'))
    .slice(0, 2);
  const page = await visit(
    t,
    browser,
    await publish(project, ['merge', ...shards.map(name => path.join(blobs('v1.66'), name))]),
  );
  const { run, counts } = project.results();
  await expect(page.getByRole('alert')).toContainText(run.problems[0]);
  await assertAccessible(page);

  await page.getByRole('navigation').getByRole('link', { name: 'Tests' }).click();
  await page.locator('.row').first().click();
  for (let place = 1; place <= counts.total; place++) {
    await page.getByText(`${place} of ${counts.total}`, { exact: true }).waitFor();
    await page.locator('.circumstances, .test .absent').first().waitFor();
    await page.keyboard.press('j');
  }
  await expect(page.getByRole('alert')).toBeInViewport();
});

test('a long list draws only what is in sight, and Back returns to the same place', async t => {
  const project = new Project(t, {
    'playwright.config.js': config({ reporter: 'blob' }),
    'many.spec.js':
      "const { test } = require('@playwright/test');\nfor (let n = 1; n <= 1200; n++) test.skip(`case ${n}`, () => {});",
  });
  await project.playwright(['test']);
  const page = await visit(t, browser, `${await publish(project, ['merge', 'blob-report'])}#tests`);
  await page.locator('.row').first().press('End');
  await expect(page.locator('li[aria-posinset="1200"] .row')).toBeFocused();
  assert.ok((await page.locator('.row').count()) < 60);
  const title = await page.locator('.row:focus .title').textContent();
  await page.keyboard.press('Enter');
  await expect(page.getByRole('heading', { level: 1 })).toHaveText(title);
  await page.goBack();
  await expect(page.locator('.row:focus .title')).toHaveText(title);
  await expect(page.locator('.row:focus')).toBeInViewport();
});

test('a page that was cut short says so', async t => {
  const url = new URL(await publish(new Project(t), ['merge', blobs('repeat-each')]));
  const whole = fs.readFileSync(url, 'utf8');
  fs.writeFileSync(url, whole.slice(0, whole.indexOf('id="block-details-0"') + 100));
  const page = await visit(t, browser, `${url}#tests`);
  await page.locator('.row').first().click();
  await expect(page.getByText('The file may be cut short')).toBeVisible();
});
