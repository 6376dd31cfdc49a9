// A real login with secrets of every kind, after which none may be anywhere in Runform's folders.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { test } from 'node:test';
import zlib from 'node:zlib';
import { chromium } from '@playwright/test';
import { Project, config, launchOptions, until } from './support.mjs';

const SECRETS = {
  labelled: 'correct&horse"battery',
  unlabelled: 'staple-under-a-plain-id',
  cookie: 'c00kie0123456789abcdef',
  bearer: 'bearer0123456789abcdefgh',
  inBody: 'posted-as-json',
  inForm: 'posted-as-a-form',
  basic: 'http-credential',
  inUrl: 'url-credential',
  shaped: `ghp_${'x1'.repeat(18)}`,
  own: 'ORDER-KEY-4711',
};
const FROM_ENVIRONMENT = 'only-the-environment-knows';

const SUITE = `const { test, expect } = require('@playwright/test');
const secrets = require('./secrets.json');
test('logs in', async ({ page, request, baseURL }, info) => {
  await page.goto('/');
  await page.getByLabel('Name').fill('ordinary-name');
  await page.getByLabel('Password').fill(secrets.labelled);
  await page.locator('#second').fill(secrets.unlabelled);
  await page.getByLabel('PIN').fill('q7z9');
  await page.evaluate(() => fetch('/login', { method: 'POST', body: new URLSearchParams(new FormData(document.forms[0])) }));
  await request.get('/api', { headers: { Authorization: 'Bearer ' + secrets.bearer } });
  await request.post('/api', { data: { password: secrets.inBody } });
  await request.post('/api', { form: { password: secrets.inForm } });
  console.log(secrets.labelled, secrets.shaped, secrets.own, process.env.SHOP_API_TOKEN, 'db://shop:' + secrets.inUrl + '@db');
  await info.attach('sent', { body: JSON.stringify({ typed: secrets.labelled }), contentType: 'application/json' });
  info.annotations.push({ type: 'note', description: secrets.shaped });
  await expect(page.getByLabel('Password')).toHaveValue(secrets.labelled + '!', { timeout: 200 });
});`;

/** The text of every file, and of what is compressed inside it. */
function* texts(folder) {
  for (const entry of fs.readdirSync(folder, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile())) {
    const file = path.join(entry.parentPath, entry.name);
    const bytes = fs.readFileSync(file);
    yield [file, bytes.toString()];
    if (/\.(zip|xlsx|docx)$/.test(file)) yield [file, execFileSync('unzip', ['-p', file], { maxBuffer: 1 << 28 }).toString()];
    if (file.endsWith('.zz')) yield [file, zlib.inflateSync(bytes).toString()];
    for (let at = 0; entry.name === 'detail' && at < bytes.length; at += 4 + bytes.readUInt32LE(at)) {
      yield [file, zlib.inflateSync(bytes.subarray(at + 4, at + 4 + bytes.readUInt32LE(at))).toString()];
    }
  }
}

function assertNowhere(project, secrets) {
  const all = ['.testform', 'runform-report'].flatMap(folder => [...texts(project.path(folder))]);
  for (const part of secrets.map(secret => secret.split(/[&"]/).at(-1))) {
    const leaks = all.filter(([, text]) => text.includes(part));
    assert.deepEqual(leaks.map(([file, text]) => `${file}: ${text.slice(Math.max(0, text.indexOf(part) - 120), text.indexOf(part) + 60)}`), []);
  }
  assert.ok(all.some(([file, text]) => file.endsWith('.zip') && text.includes('ordinary-name')));
}

test('no secret reaches the store or a report, and the trace still opens', async t => {
  const server = http.createServer((request, response) => {
    response.writeHead(200, { 'content-type': 'text/html', 'set-cookie': `sid=${SECRETS.cookie}; HttpOnly` });
    response.end('<form><label>Name <input name=n></label><label>Password <input name=p type=password></label><input name=s id=second type=password><label>PIN <input></label></form>');
  });
  await new Promise(resolve => server.listen(0, '127.0.0.1', resolve));
  t.after(() => server.close());
  const settings = 'mask: ORDER-KEY-\\d+\nformat: [html, md, json, junit, csv, xlsx, docx, ctrf]\n';
  const live = new Project(t, {
    'playwright.config.js': config({ reporter: [['runform'], ['blob']], use: { trace: 'on', httpCredentials: { username: 'ada', password: SECRETS.basic }, baseURL: `http://127.0.0.1:${server.address().port}` } }),
    'runform.yml': settings,
    'secrets.json': JSON.stringify(SECRETS),
    'a.spec.js': SUITE,
  });
  await live.playwright(['test'], { env: { SHOP_API_TOKEN: FROM_ENVIRONMENT } });
  assert.equal(live.results().tests[0].status, 'failed');
  assertNowhere(live, [...Object.values(SECRETS), FROM_ENVIRONMENT, 'q7z9']);

  const merged = new Project(t, { 'runform.yml': settings });
  assert.equal((await merged.runform(['merge', live.path('blob-report')])).code, 0);
  assertNowhere(merged, [...Object.values(SECRETS), 'q7z9']);

  const trace = merged.results().tests[0].attempts[0].attachments.find(attachment => attachment.name === 'trace');
  const viewer = merged.playwright(['show-trace', '--host', '127.0.0.1', '--port', '0', `runform-report/${trace.path}`], { env: { CI: '1', BROWSER: 'none' } });
  t.after(() => viewer.child.kill());
  const [address] = await until(() => viewer.output.stdout.match(/http:\/\/\S+/));
  const browser = await chromium.launch(launchOptions);
  t.after(() => browser.close());
  const page = await browser.newPage();
  await page.goto(address);
  await page.getByText('Fill "ordinary-name"').first().waitFor();
  await page.getByText('Fill "[masked]"').first().waitFor();
});
