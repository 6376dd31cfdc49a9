import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import test from 'node:test';
import { blobs, launchOptions, Project } from './support.mjs';

const env = launchOptions.executablePath ? { RUNFORM_BROWSER: launchOptions.executablePath } : {};
const textOf = file => execFileSync('pdftotext', ['-layout', file, '-'], { encoding: 'utf8' });

async function recorded(t, files) {
  const project = new Project(t, files);
  await project.runform(['merge', blobs('v1.66'), '--format', 'json']);
  return project;
}

test('a report is printed with page numbers and its table header on each page', async t => {
  const project = await recorded(t);
  const { code, stderr } = await project.runform(['report', 'results', '-format=pdf'], { env });
  assert.equal(code, 0, stderr);
  const pages = textOf(project.path('report.pdf')).split('\f').slice(0, -1);
  assert.ok(pages.length > 1);
  pages.forEach((page, index) => {
    assert.match(page, new RegExp(`Page ${index + 1} of ${pages.length}`));
    assert.match(page, /Status +Test/);
  });
});

test('a table that is printed in pieces keeps every row once', async t => {
  const names = Array.from({ length: 1100 }, (_, number) => `row-${number}`);
  const cases = names.map(name => `<testcase name="${name}"/>`).join('');
  const project = new Project(t, { 'long.xml': `<testsuite name="long">${cases}</testsuite>` });
  await project.runform(['merge', 'long.xml', '--format', 'json']);
  const { code, stderr } = await project.runform(['report', 'results', '-format=pdf'], { env });
  assert.equal(code, 0, stderr);
  assert.deepEqual(textOf(project.path('report.pdf')).match(/row-\d+/g).toSorted(), names.toSorted());
});

test('a template uses files beside it, but runs no script and reaches no server', async t => {
  const requests = [];
  const server = http.createServer((request, response) => response.end(String(requests.push(request.url))));
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());
  const origin = `http://127.0.0.1:${server.address().port}`;
  const project = await recorded(t, {
    'our forms/brand.css': 'h1::after { content: " by Acmé"; }',
    'our forms/sheet.html': `<link rel="stylesheet" href="brand.css"><link rel="stylesheet" href="${origin}/a.css">
      <h1>\${total} tests</h1><img src="${origin}/a.png"><iframe src="${origin}/frame"></iframe>
      <script>document.body.append('scripted')</script>`,
  });
  const { code, stderr } = await project.runform(['report', 'results', '-format=pdf', '-template=our forms/sheet.html'], { env });
  assert.equal(code, 0, stderr);
  assert.equal(textOf(project.path('report.pdf')).trim().split('\n').at(-1), `${project.results().counts.total} tests by Acmé`);
  assert.deepEqual(requests, []);
});

test('a browser that is missing or prints nothing is named, and no file is left', async t => {
  const project = await recorded(t, { 'runform.yml': 'browser: no-such-browser' });
  const print = env => project.runform(['report', 'results', '-format=pdf'], { env });
  assert.match((await print({})).stderr, /the `browser` setting names `no-such-browser`/);
  assert.match((await print({ RUNFORM_BROWSER: process.execPath })).stderr, /cannot print with .*it wrote no PDF/);
  assert.ok(!fs.existsSync(project.path('report.pdf')));
});

test('without any browser the error says how to name one', { skip: process.platform !== 'linux' }, async t => {
  const project = await recorded(t);
  const { code, stderr } = await project.runform(['report', 'results', '-format=pdf'], { env: { PATH: project.root } });
  assert.equal(code, 1);
  assert.match(stderr, /playwright install chromium.*browser:.*RUNFORM_BROWSER/);
});

test("the headless shell of the project's Playwright is preferred", { skip: process.platform === 'win32' }, async t => {
  const project = await recorded(t);
  const browsers = { PLAYWRIGHT_BROWSERS_PATH: project.path('browsers') };
  const ask = "require('@playwright/test').chromium.executablePath()";
  const [, build] = (await project.start(process.execPath, ['-p', ask], { env: browsers })).stdout.match(/chromium-(\d+)/);
  const shell = `browsers/chromium_headless_shell-${build}/any-platform/chrome-headless-shell`;
  project.write(shell, '#!/bin/sh\necho the shell was started >&2');
  fs.chmodSync(project.path(shell), 0o755);
  assert.match((await project.runform(['report', 'results', '-format=pdf'], { env: browsers })).stderr, /the shell was started/);
});
