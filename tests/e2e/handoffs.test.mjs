import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import { json } from 'node:stream/consumers';
import { test } from 'node:test';
import { Project, config } from './support.mjs';

test('the reporter shares its run, annotates the failing line and calls a webhook', async t => {
  const posted = [];
  const server = http.createServer(async (request, response) => {
    posted.push(await json(request));
    response.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close());

  const options = { remote: 'history', webhooks: { type: 'json', urlEnv: 'HOOK' } };
  const project = new Project(t, {
    'playwright.config.js': config({ testDir: 'e2e', reporter: [['runform', options]] }),
    'e2e/cart.spec.js': `const { test, expect } = require('@playwright/test');
      test('adds up', () => {
        expect(1 + 1).toBe(3);
      });`,
  });
  const env = { GITHUB_ACTIONS: 'true', GITHUB_WORKSPACE: project.root, HOOK: `http://127.0.0.1:${server.address().port}/hook` };
  const { stderr } = await project.playwright(['test'], { env });

  assert.match(stderr, /^::error file=e2e\/cart\.spec\.js,line=3,title=FAILED%3A adds up::Error: expect/m);
  assert.deepEqual(posted.map(({ run, failures }) => [run.id, failures[0].title]), [[project.results().run.id, 'adds up']]);
  assert.equal(fs.readdirSync(project.path('history/outcomes')).length, 1);
});
