// What the benchmarks share: generated inputs, measuring a command, and printing a table.

import { execFileSync, spawnSync } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('..', import.meta.url));
export const binary = path.resolve(process.env.RUNFORM_BINARY ?? path.join(repository, 'target/release/runform'));
export const playwright = [process.execPath, '--max-old-space-size=12000', path.join(repository, 'node_modules/@playwright/test/cli.js')];

const inputs = path.join(os.tmpdir(), 'runform-bench-inputs');
const scratch = fs.mkdtempSync(path.join(os.tmpdir(), 'runform-bench-'));
process.on('exit', () => fs.rmSync(scratch, { recursive: true, force: true }));

/** The folder of the blobs that make_blobs.py makes of these options. They are kept for the next call. */
export function blobs(options) {
  const args = Object.entries(options).flatMap(([name, value]) => (value === true ? [`--${name}`] : [`--${name}`, `${value}`]));
  const folder = path.join(inputs, args.join('').replaceAll('--', '_'));
  if (!fs.existsSync(path.join(folder, 'truth.json'))) {
    fs.rmSync(folder, { recursive: true, force: true });
    execFileSync('python3', [path.join(repository, 'benches/make_blobs.py'), folder, ...args]);
  }
  return path.join(folder, 'blobs');
}

export function freshFolder() {
  return fs.mkdtempSync(path.join(scratch, 'project-'));
}

/** Playwright unpacks beside the zips, so it gets links to them in a folder of its own. */
export function linkBlobs(source, project) {
  fs.mkdirSync(path.join(project, 'blobs'));
  for (const name of fs.readdirSync(source)) fs.linkSync(path.join(source, name), path.join(project, 'blobs', name));
  return 'blobs';
}

/** Wall time in seconds, and the largest process's peak memory in MB, which GNU time reads. */
export function measure(command, cwd, { env, codes = [0] } = {}) {
  // What an earlier command left unwritten is not this one's cost.
  spawnSync('sync');
  const usage = path.join(scratch, 'usage');
  const options = { cwd, env: { ...process.env, RUNFORM_BINARY: binary, ...env }, stdio: ['ignore', 'ignore', 'pipe'], maxBuffer: 1 << 28 };
  const began = performance.now();
  const { status, stderr, error } = spawnSync('time', ['-q', '-f', '%M', '-o', usage, ...command], options);
  const seconds = (performance.now() - began) / 1000;
  if (!codes.includes(status)) throw new Error(`${command.join(' ')} ended with ${status}: ${error ?? stderr}`);
  return { status, seconds, megabytes: Number(fs.readFileSync(usage, 'utf8')) / 1024 };
}

/** Of a process that is still running. */
export function peakMegabytes(pid) {
  return fs.readFileSync(`/proc/${pid}/status`, 'utf8').match(/VmHWM:\s*(\d+) kB/)[1] / 1024;
}

/** The measurement with the median time. */
export function median(measurements) {
  return measurements.toSorted((a, b) => a.seconds - b.seconds)[Math.floor(measurements.length / 2)];
}

export function repeat(times, measureOnce) {
  return median(Array.from({ length: times }, measureOnce));
}

export const spell = ({ seconds, megabytes }) => `${seconds.toPrecision(3)} s, ${Math.round(megabytes)} MB`;

/** Prints the head of a Markdown table, and returns a function that prints a row. */
export function table(title, headers) {
  const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log(`\n## ${title}\n`);
  row(...headers);
  row(...headers.map(() => '---'));
  return row;
}
