// What the reporter adds to Playwright's own time, against a reporter that does nothing.

import fs from 'node:fs';
import path from 'node:path';
import { blobs, freshFolder, linkBlobs, measure, median, playwright, repository, spell, table } from './support.mjs';

const ROUNDS = 5;
const QUICK_TESTS = `const { test, expect } = require('@playwright/test');
for (let n = 0; n < 100; n++) test('adds ' + n, () => test.step('check the sum', () => expect(n + n).toBe(2 * n)));`;

function project() {
  const folder = freshFolder();
  fs.symlinkSync(path.join(repository, 'node_modules'), path.join(folder, 'node_modules'));
  fs.writeFileSync(path.join(folder, 'idle.cjs'), 'module.exports = class { onTestEnd() {} printsToStdio() { return false; } };');
  return folder;
}

const replayed = blobs({ tests: 10_000, shards: 8 });
const CASES = {
  'Under merge-reports, 10,000 tests'(reporter) {
    const folder = project();
    return measure([...playwright, 'merge-reports', '--reporter', reporter, linkBlobs(replayed, folder)], folder);
  },
  'Live, 5,000 quick tests without a browser'(reporter) {
    const folder = project();
    for (let file = 0; file < 50; file++) fs.writeFileSync(path.join(folder, `sums-${file}.spec.js`), QUICK_TESTS);
    return measure([...playwright, 'test', '--reporter', reporter], folder);
  },
};

const row = table('The reporter', ['Run', 'A reporter that does nothing', 'Runform', 'Added']);
for (const [name, run] of Object.entries(CASES)) {
  // In turns, so that a busy spell of the machine falls on both.
  const rounds = Array.from({ length: ROUNDS }, () => [run('./idle.cjs'), run(path.join(repository, 'js-shim/index.js'))]);
  const [idle, ours] = [0, 1].map(side => median(rounds.map(round => round[side])));
  row(name, spell(idle), spell(ours), `${((ours.seconds / idle.seconds - 1) * 100).toFixed(1)}%`);
}
