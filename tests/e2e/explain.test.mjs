// Execution reports of live runs: a real trace's frames, the page's link, and a model that works in the background.

import assert from 'node:assert/strict';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { Project, config, launchOptions, until } from './support.mjs';

function reportPath(project, title) {
  const { key } = project.results().tests.find(test => test.title === title);
  const folder = project.path('runform-report/tests');
  return path.join(folder, fs.readdirSync(folder, { recursive: true }).find(name => name.endsWith(`${key}.md`)));
}

const report = (project, title) => fs.readFileSync(reportPath(project, title), 'utf8');

/** A model that answers nothing until it is released. */
async function heldModel(t) {
  const model = { records: [] };
  const held = new Promise(resolve => (model.release = resolve));
  const server = http.createServer(async (request, response) => {
    model.records.push(JSON.parse(await text(request)).messages[1].content.at(-1).text);
    model.onCall?.();
    await held;
    response.end(JSON.stringify({ choices: [{ message: { content: 'By the model.' }, finish_reason: 'stop' }] }));
  });
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close().closeAllConnections());
  const url = `http://127.0.0.1:${server.address().port}`;
  model.env = { RUNFORM_PROVIDER_API: 'openai', RUNFORM_PROVIDER_URL: url, RUNFORM_PROVIDER_MODEL: 'slow' };
  return model;
}

const titleIn = record => record.match(/Title:\n(.*)/)[1];

test('each step shows the frame of its outcome, and the page links to the report', async t => {
  const project = new Project(t, {
    'playwright.config.js': config({ use: { trace: 'on', viewport: { width: 200, height: 100 } } }),
    'paint.spec.js': `const { test } = require('@playwright/test');
      test('paints', async ({ page }) => {
        for (const colour of ['red', 'lime', 'blue']) {
          await test.step(colour, async () => {
            await page.setContent('<body style="background:' + colour + '">');
            await page.waitForTimeout(1500);
          });
        }
      });`,
  });
  assert.equal((await project.playwright(['test'])).code, 0);
  const images = [...report(project, 'paints').matchAll(/!\[Step (\d)\]\((screenshot_\d+\.jpg)\)/g)];
  assert.deepEqual(images.map(image => image[1]), ['1', '2', '3']);

  const browser = await chromium.launch(launchOptions);
  t.after(() => browser.close());
  const page = await browser.newPage();
  const brightestChannel = async base64 => {
    const { document, Image } = globalThis;
    const image = Object.assign(new Image(), { src: `data:image/jpeg;base64,${base64}` });
    await image.decode();
    const canvas = document.createElement('canvas').getContext('2d');
    canvas.drawImage(image, 0, 0);
    return canvas.getImageData(50, 50, 1, 1).data.slice(0, 3).reduce((best, value, index, all) => (value > all[best] ? index : best), 0);
  };
  for (const [index, [, , name]] of images.entries()) {
    const base64 = fs.readFileSync(path.join(path.dirname(reportPath(project, 'paints')), name), 'base64');
    assert.equal(await page.evaluate(brightestChannel, base64), index);
  }

  await page.goto(`${pathToFileURL(project.path('runform-report/index.html'))}#test/${project.results().tests[0].key}`);
  const address = await page.getByRole('link', { name: 'Open the Markdown file' }).evaluate(link => link.href);
  assert.equal(fileURLToPath(address), reportPath(project, 'paints'));
});

test('a report starts after its last attempt, and a slow model delays no test and no other report', async t => {
  const project = new Project(t, {
    'playwright.config.js': config({ retries: 1, workers: 1 }),
    'a.spec.js': `const { test, expect } = require('@playwright/test');
      test('is flaky', ({}, info) => expect(info.retry).toBe(1));
      test('fails', () => expect(process.env.DB_PASSWORD).toBe('right'));
      test('sees both reports begun', () => expect.poll(() => require('fs').existsSync('call-2'), { timeout: 25_000 }).toBe(true));`,
  });
  const model = await heldModel(t);
  model.onCall = () => project.write(`call-${model.records.length}`, '');
  const running = project.playwright(['test'], { env: { ...model.env, DB_PASSWORD: 'correct-horse-battery' } });
  await until(() => fs.existsSync(project.path('runform-report/index.html')));
  const before = project.results();
  assert.deepEqual(before.tests.map(test => test.status), ['warning', 'failed', 'passed']);
  assert.match(report(project, 'fails'), /1\. \*\*FAILED\*\*/);

  model.release();
  assert.equal((await running).code, 1);
  assert.deepEqual(model.records.map(titleIn), ['is flaky', 'fails', 'sees both reports begun']);
  assert.match(model.records[0], /Recorded status:\nWARNING/);
  assert.match(model.records[1], /Received: "\[masked\]"[^]*Attempt 1: FAILED/);
  assert.doesNotMatch(model.records.join(), /correct-horse/);
  for (const { title } of before.tests) assert.match(report(project, title), /By the model\.\n$/);
  assert.deepEqual(project.results(), before);
});

test('tests that pass early leave the calls to those that fail late', async t => {
  const project = new Project(t, {
    'playwright.config.js': config({ workers: 1 }),
    'a.spec.js': `const { test, expect } = require('@playwright/test');
      for (const number of [1, 2, 3, 4, 5]) test('test ' + number, () => expect(number).toBeLessThan(4));`,
  });
  const model = await heldModel(t);
  model.release();
  await project.playwright(['test'], { env: { ...model.env, RUNFORM_PROVIDER_MAX_CALLS: '2' } });
  assert.deepEqual(model.records.map(titleIn).sort(), ['test 4', 'test 5']);
  assert.match(report(project, 'test 1'), /stands in .* the limit of 2 calls/);
});

test('Ctrl-C ends the wait for a model', { skip: process.platform === 'win32' }, async t => {
  const project = new Project(t, {
    'playwright.config.js': config(),
    'a.spec.js': `require('@playwright/test').test('passes', () => {});`,
  });
  const running = project.playwright(['test'], { env: (await heldModel(t)).env, detached: true });
  await until(() => running.output.stderr.includes('waiting up to'));
  process.kill(-running.child.pid, 'SIGINT');
  await running;
  assert.match(report(project, 'passes'), /stands in .* the run was interrupted/);
});
