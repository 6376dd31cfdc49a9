import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Project, repository } from './support.mjs';

test("one run's JSON report and JUnit file give the tests and statuses of its blob", async t => {
  const suite = path.join(repository, 'fixtures/junit/suites/playwright');
  const project = new Project(t, Object.fromEntries(fs.readdirSync(suite).map(name => [name, fs.readFileSync(path.join(suite, name))])));
  await project.playwright(['test', '--repeat-each=2', '--retries=0']);

  const merged = async input => {
    const { code, stderr } = await project.runform(['merge', input]);
    assert.equal(code, 0, stderr);
    const attached = fs.readdirSync(project.path('runform-report/attachments')).map(name => project.read(`runform-report/attachments/${name}`));
    assert.ok(attached.includes('two pears'), input);
    const { run, tests } = project.results();
    return { id: run.id, tests: Object.fromEntries(tests.map(({ key, title, project, status }) => [key, [title, project, status]])) };
  };
  const blob = await merged('blob-report');
  assert.equal(Object.keys(blob.tests).length, 20);
  assert.deepEqual(await merged('results.json'), blob);
  assert.deepEqual((await merged('junit.xml')).tests, blob.tests);

  fs.rmSync(project.path('blob-report'), { recursive: true });
  assert.deepEqual(await merged('.'), blob);
});
