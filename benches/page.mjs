// How soon the HTML report is usable and how large it is, beside Playwright's report of the same blobs.
//
//   node benches/page.mjs BLOB_FOLDER [--alone]
//
// `--alone` leaves Playwright out, for runs that are too large for it. The binary is $RUNFORM_BINARY or the release build.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { parseArgs } from 'node:util';
import { chromium } from '@playwright/test';
import { launchOptions, repository } from '../tests/e2e/support.mjs';

const ROUNDS = 7;
const binary = path.resolve(process.env.RUNFORM_BINARY ?? path.join(repository, 'target/release/runform'));
const {
  positionals: [input],
  values: { alone },
} = parseArgs({ allowPositionals: true, options: { alone: { type: 'boolean' } } });
if (!input) throw new Error('usage: node benches/page.mjs BLOB_FOLDER [--alone]');

const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];
const work = fs.mkdtempSync(path.join(os.tmpdir(), 'runform-bench-'));
process.on('exit', () => fs.rmSync(work, { recursive: true, force: true }));

function writeOurs() {
  const { status, stderr } = spawnSync(binary, ['merge', path.resolve(input)], { cwd: work });
  if (status !== 0 && status !== 3) throw new Error(`runform merge failed: ${stderr}`);
  return {
    file: path.join(work, 'runform-report/index.html'),
    ready: '.masthead nav:not([hidden])',
    list: '#tests',
    row: '.row',
    steps: '.steps li',
  };
}

function writePlaywrights() {
  // It unpacks attachments beside the blobs.
  fs.cpSync(input, path.join(work, 'blobs'), { recursive: true });
  const cli = path.join(repository, 'node_modules/@playwright/test/cli.js');
  const env = {
    ...process.env,
    PLAYWRIGHT_HTML_OPEN: 'never',
    PLAYWRIGHT_HTML_OUTPUT_DIR: path.join(work, 'playwright-report'),
  };
  execFileSync(process.execPath, [cli, 'merge-reports', '--reporter=html', 'blobs'], {
    cwd: work,
    env,
    stdio: 'ignore',
  });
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
      'slowest keystroke': Math.max(...keys),
      'median scroll frame': frames[50],
      '95th percentile scroll frame': frames[95],
    };
  });
}

const reports = { runform: writeOurs(), ...(!alone && { playwright: writePlaywrights() }) };
const browser = await chromium.launch(launchOptions);
async function inNewPage(measure, report) {
  const page = await browser.newPage();
  return measure(page, report).finally(() => page.close());
}

const samples = Object.fromEntries(Object.keys(reports).map(name => [name, []]));
for (let round = 0; round < ROUNDS; round++) {
  for (const [name, report] of Object.entries(reports)) {
    samples[name].push({
      firstScreen: await inNewPage(timeFirstScreen, report),
      ...(await inNewPage(timeOpening, report)),
    });
  }
}
const figures = {
  'index.html (kB)': name => fs.statSync(reports[name].file).size / 1000,
  'first screen (ms)': name => median(samples[name].map(sample => sample.firstScreen)),
  'list usable (ms)': name => median(samples[name].map(sample => sample.usable)),
  'test opened (ms)': name => median(samples[name].map(sample => sample.openTest)),
};
console.table(
  Object.fromEntries(
    Object.entries(figures).map(([label, of]) => [
      label,
      {
        runform: Math.round(of('runform')),
        ...(!alone && {
          playwright: Math.round(of('playwright')),
          ratio: Number((of('runform') / of('playwright')).toFixed(2)),
        }),
      },
    ]),
  ),
);
for (const [label, millis] of Object.entries(await inNewPage(timeUse, reports.runform)))
  console.log(`${label}: ${Math.round(millis)} ms`);
await browser.close();
