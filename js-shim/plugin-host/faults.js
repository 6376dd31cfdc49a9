// Saying what went wrong in a plug-in, and where in the user's code.
'use strict';

const path = require('node:path');
const { fileURLToPath } = require('node:url');
const { inspect } = require('node:util');
const { Worker } = require('node:worker_threads');
const { setup, receive, send } = require('./channel.js');

const HOST_FOLDER = path.dirname(__dirname);
const PLACE = /(?:^|\(|^\s*at (?:async )?|^\s+|\s\s)((?:file:\/\/|[A-Za-z]:[\\/]|\/).*?):(\d+)(?::\d+)?\)?$/gm;

/** A plug-in breaks its contract. The message goes on from "collect() …", and the host's stack says nothing. */
class Breach extends Error {}

/**
 * The innermost place in a stack that is the user's own.
 * @param {string} stack
 */
function placeIn(stack) {
  for (const [, written, line] of stack.matchAll(PLACE)) {
    const file = written.startsWith('file:') ? fileURLToPath(written) : path.normalize(written);
    if (!file.startsWith(HOST_FOLDER) && !file.includes(`${path.sep}node_modules${path.sep}`)) {
      return { file, line: Number(line) };
    }
  }
  return {};
}

/** @param {unknown} thrown */
function faultOf(thrown) {
  if (thrown instanceof Breach) return { message: thrown.message };
  if (!(thrown instanceof Error)) return { message: `threw ${inspect(thrown)}` };
  const stack = thrown.stack ?? '';
  // A syntax error has its place in or above its message; any other message may quote a test's own stack.
  const isSyntax = thrown instanceof SyntaxError || thrown.message.startsWith('ParseError');
  const message = thrown.message.split('\nRequire stack:')[0];
  const [, missing] = /^Cannot find (?:module|package) '(.*?)'/.exec(message) ?? [];
  if (missing) return { message: `cannot import ${missing}`, quoted: missing, ...placeIn(stack) };
  if (isSyntax) return { message: `threw ${thrown.name}: ${message.split('\n')[0].trim()}`, ...placeIn(stack) };
  return { message: `threw ${thrown.name}: ${message}`, ...placeIn(stack.replace(thrown.message, '')) };
}

/** @param {object} fault */
function giveUp(fault) {
  send({ fault: { ...fault, fatal: true } });
  // Holds the plug-in still until the binary ends this process.
  receive();
}

/** Runs in a thread of its own, from where the inspector can interrupt even an endless loop. */
function watchdog() {
  const { parentPort, workerData } = require('node:worker_threads');
  /** @type {NodeJS.Timeout | undefined} */
  let timer;
  parentPort?.on('message', (/** @type {boolean} */ armed) => {
    clearTimeout(timer);
    if (!armed) return;
    timer = setTimeout(() => {
      const session = new (require('node:inspector').Session)();
      session.connectToMainThread();
      session.post('Runtime.evaluate', { expression: 'globalThis[Symbol.for("runform.overdue")]()' });
    }, workerData);
  });
}

/**
 * Reports each way in which a plug-in can fail to return.
 * @returns {(armed: boolean) => void} Starts or stops the clock.
 */
function guard() {
  Error.stackTraceLimit = 50;
  const here = () => placeIn(new Error().stack ?? '');
  Object.defineProperty(globalThis, Symbol.for('runform.overdue'), {
    value: () => giveUp({ message: `did not finish in ${setup.timeout} s (\`pluginTimeout\`)`, ...here() }),
  });
  process.on('uncaughtException', (error) => giveUp(faultOf(error)));
  process.on('beforeExit', () => giveUp({ message: 'waits for a promise that can never settle' }));
  process.on('exit', () => giveUp({ message: 'called process.exit()', ...here() }));

  const delay = Math.min(setup.timeout * 1000, 2 ** 31 - 1);
  const worker = new Worker(`(${watchdog})()`, { eval: true, workerData: delay });
  worker.unref();
  return (armed) => worker.postMessage(armed);
}

module.exports = { Breach, faultOf, guard };
