'use strict';

const { spawn } = require('node:child_process');
const fs = require('node:fs');
const os = require('node:os');
const path = require('node:path');
const { findBinary } = require('./binary');

/** @import { Event, Place } from './events' */

/** @typedef {(place: Place) => Event} EventSource */

/** The pipe to the daemon, or a file once the daemon has failed. */
class Channel {
  /**
   * Playwright holds every result anyway, so remembering how to make each event again costs next to nothing.
   * @type {EventSource[]}
   */
  #history = [];
  /** @type {import('node:stream').Writable | undefined} */
  #pipe;
  /** @type {KeptEvents | undefined} */
  #kept;
  /** @type {Promise<void>} */
  #stopped;
  #isClosing = false;

  /** What waits to be written with the next events, and how long that may get. */
  #unsent = '';
  #unsentLimit;

  /** @param {boolean} isReplay A replay's events come in a rush, and its blobs outlive it, so they go in bulk. */
  constructor(isReplay) {
    this.#unsentLimit = isReplay ? 60_000 : 0;
    this.#stopped = this.#runDaemon().catch(error => this.#keepEvents(error.message));
  }

  /** @param {EventSource} source */
  send(source) {
    this.#history.push(source);
    if (this.#kept) return this.#kept.write(source);
    if (!this.#pipe?.writable) return;
    this.#unsent += `${JSON.stringify(source(file => path.resolve(file)))}\n`;
    if (this.#unsent.length > this.#unsentLimit) {
      this.#pipe.write(this.#unsent);
      this.#unsent = '';
    }
  }

  /** Resolves when the reports are written, or the events are safe in a file. */
  async close() {
    this.#isClosing = true;
    this.#pipe?.end(this.#unsent);
    await this.#stopped;
    this.#kept?.close();
  }

  /** @returns {Promise<void>} */
  #runDaemon() {
    return new Promise((resolve, reject) => {
      const daemon = spawn(findBinary(), ['daemon'], { stdio: ['pipe', 'inherit', 'inherit'], windowsHide: true });
      daemon.on('error', error => reject(new Error(`the daemon cannot be started (${error.message})`)));
      daemon.on('exit', (code, signal) => {
        if (code === 0 && this.#isClosing) resolve();
        else reject(new Error(`the daemon stopped (${signal ?? `exit code ${code}`})`));
      });
      // A broken pipe is followed by the exit, which tells more.
      daemon.stdin.on('error', () => {});
      // merge-reports hardly yields to the event loop, so an asynchronous pipe would buffer the whole run.
      /** @type {any} */ (daemon.stdin)._handle?.setBlocking?.(true);
      this.#pipe = daemon.stdin;
    });
  }

  /** @param {string} why */
  #keepEvents(why) {
    this.#pipe = undefined;
    try {
      const kept = new KeptEvents();
      this.#history.forEach(source => kept.write(source));
      this.#kept = kept;
      process.stderr.write(`runform: ${why}.\nThe events are kept, unmasked. To get the reports, run: runform merge "${kept.folder}"\n`);
    } catch (error) {
      process.stderr.write(`runform: ${why}, and the events cannot be kept: ${error}\n`);
    }
  }
}

/** Events and copies of their attachments, in a temporary folder that only its owner can read. */
class KeptEvents {
  folder = fs.mkdtempSync(path.join(os.tmpdir(), 'runform-events-'));
  #file = fs.openSync(path.join(this.folder, 'runform-events.jsonl'), 'wx', 0o600);
  #copies = 0;

  /** @param {EventSource} source */
  write(source) {
    fs.writeFileSync(this.#file, `${JSON.stringify(source(file => this.#copy(file)))}\n`);
  }

  close() {
    fs.close(this.#file, () => {});
  }

  /** @param {string} file */
  #copy(file) {
    const name = String(this.#copies++);
    const resources = path.join(this.folder, 'runform-resources');
    fs.mkdirSync(resources, { recursive: true });
    if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) fs.copyFileSync(file, path.join(resources, name));
    return name;
  }
}

module.exports = { Channel };
