#!/usr/bin/env node
'use strict';

const { spawn } = require('node:child_process');
const os = require('node:os');
const { findBinary } = require('./binary');

/** @param {unknown} error */
function fail(error) {
  console.error(`runform: ${error instanceof Error ? error.message : error}`);
  process.exitCode = 1;
}

try {
  const child = spawn(findBinary(), process.argv.slice(2), { stdio: 'inherit' });
  // `serve` and `watch` shut down in order on these, so the launcher passes them on and waits.
  for (const signal of /** @type {const} */ (['SIGINT', 'SIGTERM'])) process.on(signal, () => child.kill(signal));
  child.on('error', fail);
  child.on('exit', (code, signal) => {
    process.exitCode = code ?? 128 + (signal ? os.constants.signals[signal] : 0);
  });
} catch (error) {
  fail(error);
}
