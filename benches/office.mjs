// Excel and Word files of one table, by Runform and by scripts with exceljs and docx. Whole processes are timed:
// Runform reads its store and collects the report, while the scripts are handed the finished table.
//
//   cargo build --release && npm ci --prefix benches && node benches/office.mjs [ROWS]

import { execFileSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';

const ROUNDS = 5;
const here = name => path.join(import.meta.dirname, name);
const binary = path.resolve(process.env.RUNFORM_BINARY ?? here('../target/release/runform'));
const rows = process.argv[2] ?? '10000';
const folder = fs.mkdtempSync(path.join(os.tmpdir(), 'runform-bench-'));

/** Runs a command in the scratch project, and returns the seconds that it took. */
function run(command, ...args) {
  const started = performance.now();
  execFileSync(command, args, { cwd: folder, stdio: 'pipe' });
  return (performance.now() - started) / 1000;
}

const median = values => values.toSorted((a, b) => a - b)[values.length >> 1];
const kilobytes = name => Math.round(fs.statSync(path.join(folder, name)).size / 1000);

try {
  run('python3', here('make_blobs.py'), 'input', '--tests', rows);
  run(binary, 'merge', 'input/blobs', '--format', 'json');
  run(binary, 'report', 'results', '-format=json', '-out=table.json');
  for (const [format, peer] of [['xlsx', 'exceljs'], ['docx', 'docx']]) {
    const rounds = Array.from({ length: ROUNDS }, () => [
      run(binary, 'report', 'results', `-format=${format}`, `-out=ours.${format}`),
      run(process.execPath, here('office-peer.mjs'), peer, 'table.json', `theirs.${format}`),
    ]);
    const [ours, theirs] = [0, 1].map(side => median(rounds.map(round => round[side])));
    console.log(
      `${format}, ${rows} rows: Runform ${ours.toFixed(2)} s (${kilobytes(`ours.${format}`)} kB), ` +
        `${peer} ${theirs.toFixed(2)} s (${kilobytes(`theirs.${format}`)} kB): ${(theirs / ours).toFixed(1)} times as fast`,
    );
  }
} finally {
  fs.rmSync(folder, { recursive: true });
}
