import assert from 'node:assert/strict';
import { test } from 'node:test';
import { calculateSummary, validate } from 'ctrf';
import { Project, blobs } from './support.mjs';

for (const name of ['v1.66', 'endform', 'sigint', 'global-setup-error']) {
  test(`the CTRF of ${name} satisfies the format's own validator`, async t => {
    const project = new Project(t);
    await project.runform(['merge', blobs(name), '--format=ctrf']);
    const report = JSON.parse(project.read('runform-report/ctrf.json'));
    assert.deepEqual(validate(report).errors, []);
    const counted = calculateSummary(report.results.tests);
    for (const key of ['tests', 'passed', 'failed', 'skipped']) assert.equal(report.results.summary[key], counted[key]);
  });
}
