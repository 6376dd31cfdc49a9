// How soon the HTML report is usable and how large it is, beside Playwright's report of the same blobs.

import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { launchOptions } from '../tests/e2e/support.mjs';
import { binary, blobs, freshFolder, linkBlobs, measure, playwright, table } from './support.mjs';

const ROUNDS = 7;
const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];

function writeOurs(input) {
  const work = freshFolder();
  measure([binary, 'merge', input], work);
  return {
    file: path.join(work, 'runform-report/index.html'),
    ready: '.masthead nav:not([hidden])',
    list: '#tests',
    row: '.row',
    steps: '.steps li',
  };
}

function writePlaywrights(input) {
  const work = freshFolder();
  const env = { PLAYWRIGHT_HTML_OPEN: 'never', PLAYWRIGHT_HTML_OUTPUT_DIR: path.join(work, 'playwright-report') };
  measure([...playwright, 'merge-reports', '--reporter=html', linkBlobs(input, work)], work, { env });
  return {
    file: path.join(work, 'playwright-report/index.html'),
    ready: '.test-file-test',
    list: '',
    row: '.test-file-test a',
    steps: '.step-title-container',
  };
}

/** Runs before the page's own scripts. */
function installClock() {
  window.painted = () => new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
  window.shown = async selector => {
    while (!document.querySelector(selector)) await window.painted();
    await window.painted();
    return performance.now();
  };
}

/** From the start of navigation until the first screen is painted and its script runs. */
async function timeFirstScreen(page, { file, ready }) {
  await page.addInitScript(`(${installClock})(); window.usable = window.shown(${JSON.stringify(ready)});`);
  await page.goto(pathToFileURL(file).href, { timeout: 0 });
  return page.evaluate(() => window.usable);
}

/** From the start of navigation until the list's rows are painted, and from a click until the test's steps are. */
async function timeOpening(page, { file, list, row, steps }) {
  await page.addInitScript(`(${installClock})(); window.usable = window.shown(${JSON.stringify(row)});`);
  await page.goto(pathToFileURL(file).href + list, { timeout: 0 });
  const usable = await page.evaluate(() => window.usable);
  const openTest = await page.evaluate(
    async ([row, steps]) => {
      const start = performance.now();
      document.querySelector(row).click();
      return (await window.shown(steps)) - start;
    },
    [row, steps],
  );
  return { usable, openTest };
}

/** The slowest keystroke of a search, and the frames of a scroll through the whole list. */
async function timeUse(page, { file, list, row }) {
  await page.addInitScript(installClock);
  await page.goto(pathToFileURL(file).href + list, { timeout: 0 });
  await page.locator(row).first().waitFor();
  // As long as a person takes to reach the search box.
  await page.waitForTimeout(1500);
  return page.evaluate(async () => {
    const timed = async act => {
      const start = performance.now();
      act();
      await window.painted();
      return performance.now() - start;
    };
    const box = document.querySelector('.search');
    const [keys, frames] = [[], []];
    for (const text of ['t', 'ti', 'tim', 'time', 'timeo', 'timeout', 'timeout -c', '']) {
      keys.push(await timed(() => Object.assign(box, { value: text }).dispatchEvent(new Event('input'))));
    }
    for (let step = 0; step < 100; step++)
      frames.push(await timed(() => scrollBy(0, document.body.scrollHeight / 100)));
    frames.sort((a, b) => a - b);
    return {
      'Slowest keystroke of a search': Math.max(...keys),
      'Median scroll frame': frames[50],
      '95th percentile scroll frame': frames[95],
    };
  });
}

const [usual, huge] = [blobs({ tests: 10_000, shards: 8 }), blobs({ tests: 100_000, shards: 32 })];
const reports = [writePlaywrights(usual), writeOurs(usual), writeOurs(huge)];
const browser = await chromium.launch(launchOptions);
async function inNewPage(time, report) {
  const page = await browser.newPage();
  return time(page, report).finally(() => page.close());
}

const samples = reports.map(() => []);
async function sample(index) {
  const report = reports[index];
  samples[index].push({ firstScreen: await inNewPage(timeFirstScreen, report), ...(await inNewPage(timeOpening, report)) });
}
for (let round = 0; round < ROUNDS; round++) for (const index of [0, 1]) await sample(index);
await sample(2);

const row = table('The HTML report', ['', 'Playwright, 10,000 tests', 'Runform, 10,000', 'Ratio', 'Runform, 100,000']);
const compare = (label, [theirs, ours, large]) => row(label, ...[theirs, ours].map(Math.round), (ours / theirs).toFixed(2), Math.round(large));
compare('`index.html` (kB)', reports.map(({ file }) => fs.statSync(file).size / 1000));
for (const [label, name] of [['First screen', 'firstScreen'], ['Test list, opened directly', 'usable'], ['Opening a test', 'openTest']]) {
  compare(`${label} (ms)`, samples.map(taken => median(taken.map(one => one[name]))));
}
const [inUsual, inHuge] = [await inNewPage(timeUse, reports[1]), await inNewPage(timeUse, reports[2])];
for (const label of Object.keys(inUsual)) row(`${label} (ms)`, '', Math.round(inUsual[label]), '', Math.round(inHuge[label]));
await browser.close();
