// Many clients send their shards to one server on loopback at once. It must lose no test, and stay small.
// The server's memory is read from /proc, so this needs Linux.

import assert from 'node:assert/strict';
import { execFile, spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { promisify } from 'node:util';
import { binary, blobs as generated, freshFolder, peakMegabytes } from './support.mjs';

const input = path.dirname(generated({ tests: 100_000, shards: 64 }));
const machine = () => ({ cwd: freshFolder() });
const run = promisify(execFile);
const since = started => (performance.now() - started) / 1000;
const readJson = (...parts) => JSON.parse(fs.readFileSync(path.join(...parts), 'utf8'));

const server = spawn(binary, ['serve', '--port', '0'], { ...machine(), stdio: ['ignore', 'pipe', 'ignore'] });
const peak = () => `${Math.round(peakMegabytes(server.pid))} MB`;

try {
  const url = String(await once(server.stdout, 'data')).trim();
  const blobs = fs.readdirSync(path.join(input, 'blobs')).map(name => path.join(input, 'blobs', name));

  let started = performance.now();
  const send = blob => run(binary, ['merge', blob, '--format', 'md', '--server', url, '--run-id', 'bench'], machine());
  const [{ stderr }] = await Promise.all(blobs.map(send));
  const [sending, whileSending] = [since(started), peak()];
  const joined = stderr.match(/http:\S+\/joined\/\w+/)[0];
  let report;
  while ((report = await fetch(joined, { method: 'HEAD' })).url === url) await sleep(200);
  const storing = since(started) - sending;
  const served = await (await fetch(`${report.url}results.json`)).json();

  const local = machine();
  started = performance.now();
  await run(binary, ['merge', path.join(input, 'blobs')], local);
  const merging = since(started);

  const truth = readJson(input, 'truth.json');
  const attempts = served.tests.reduce((sum, test) => sum + test.attempts.length, 0);
  assert.deepEqual([served.run.complete, served.counts.total, attempts], [true, truth.tests, truth.attempts]);
  assert.deepEqual(served.tests, readJson(local.cwd, 'runform-report', 'results.json').tests);
  console.log('\n## The server\n');
  console.log(`${blobs.length} clients, ${truth.tests} tests, ${attempts} attempts: none lost, and the same as one merge`);
  console.log(`Clients read and sent in ${sending.toFixed(1)} s; the report was there ${storing.toFixed(1)} s later`);
  console.log(`One merge of the same blobs takes ${merging.toFixed(1)} s: ${((sending + storing) / merging).toFixed(1)} times as fast`);
  console.log(`The server's peak memory: ${whileSending} while receiving, ${peak()} in all`);
} finally {
  server.kill('SIGKILL');
}
