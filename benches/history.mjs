// What a long history costs: a merge on top of it against one on an empty store, and the flaky report over all of it.
//
//   cargo build --release && node benches/history.mjs [TESTS] [RUNS]

import fs from 'node:fs';
import path from 'node:path';

import { binary, blobs, freshFolder, measure, median, spell, table } from './support.mjs';

const ROUNDS = 7;
const DAY = 86_400_000;
const [tests = 10_000, runs = 200] = process.argv.slice(2).map(Number);
const runsOf = project => path.join(project, '.testform', 'results', 'runs');

/** Generating a run takes far longer than merging it, so one merged run is stored under earlier and earlier dates. */
function longHistory() {
  const project = freshFolder();
  measure([binary, 'merge', blobs({ tests, shards: 8 }), '--format', 'json'], project);
  const original = path.join(runsOf(project), fs.readdirSync(runsOf(project))[0]);
  const header = JSON.parse(fs.readFileSync(path.join(original, 'run.json'), 'utf8'));
  for (let number = 2; number <= runs; number++) {
    const start = header.start - number * DAY;
    const id = new Date(start).toISOString().slice(0, 10).replaceAll('-', '') + header.id.slice(8);
    const copy = path.join(runsOf(project), id);
    fs.mkdirSync(copy);
    fs.writeFileSync(path.join(copy, 'run.json'), JSON.stringify({ ...header, id, number, start }));
    for (const name of fs.readdirSync(original).filter(name => name !== 'run.json')) {
      // History reads the outcomes, so each run has its own.
      (name === 'outcomes' ? fs.copyFileSync : fs.linkSync)(path.join(original, name), path.join(copy, name));
    }
  }
  return { folder: runsOf(project), outcomeBytes: fs.statSync(path.join(original, 'outcomes')).size };
}

function projectWith(history) {
  const project = freshFolder();
  for (const id of fs.readdirSync(history)) {
    fs.mkdirSync(path.join(runsOf(project), id), { recursive: true });
    for (const name of fs.readdirSync(path.join(history, id))) {
      fs.linkSync(path.join(history, id, name), path.join(runsOf(project), id, name));
    }
  }
  return project;
}

const history = longHistory();
// Its twenty further tests are in no baseline, so the search for them reads every run: the worst case.
const merge = [binary, 'merge', blobs({ tests: tests + 20, shards: 8, run: 2 })];
const rounds = Array.from({ length: ROUNDS }, () => {
  const [empty, project] = [freshFolder(), projectWith(history.folder)];
  const round = [measure(merge, empty), measure(merge, project), measure([binary, 'report', 'flaky', '--window=all'], project)];
  for (const folder of [empty, project]) fs.rmSync(folder, { recursive: true });
  return round;
});
const [alone, onTop, flaky] = [0, 1, 2].map(index => median(rounds.map(round => round[index])));

const row = table(`${runs} stored runs of ${tests} tests`, ['Command', 'Time and memory', 'Ratio']);
row('`merge`, empty store', spell(alone), '1');
row('`merge`, with the history', spell(onTop), `${(onTop.seconds / alone.seconds).toFixed(2)} of that`);
row('`report flaky --window=all`', spell(flaky), `${(flaky.seconds / onTop.seconds).toFixed(2)} of that merge`);
console.log(`\nOutcomes take ${(history.outcomeBytes / tests).toFixed(1)} bytes a test a run.`);
