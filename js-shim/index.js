'use strict';

const { Channel } = require('./channel');
const events = require('./events');

/** @import { FullConfig, FullResult, Suite, TestCase, TestError, TestResult } from '@playwright/test/reporter' */

/** Forwards Playwright's events to Runform's daemon. It decides nothing, and never throws. */
class RunformReporter {
  /** @type {Channel | undefined} */
  #channel;
  /** @type {Suite | undefined} */
  #suite;
  /** @type {WeakSet<TestResult>} */
  #sent = new WeakSet();
  #root = '';
  #options;
  #hasWarned = false;

  /** @param {Record<string, unknown>} [options] */
  constructor(options) {
    this.#options = options ?? {};
  }

  printsToStdio() {
    return false;
  }

  /**
   * @param {FullConfig} config
   * @param {Suite} suite
   */
  onBegin(config, suite) {
    if (this.#options._mode === 'list' || process.argv.includes('--list')) return;
    this.#guard(() => {
      this.#suite = suite;
      this.#root = config.rootDir;
      this.#channel = new Channel(events.isReplay(this.#options));
      for (const event of events.begin(this.#options, config, suite)) this.#channel.send(() => event);
    });
  }

  /**
   * @param {TestCase} test
   * @param {TestResult} result
   */
  onTestEnd(test, result) {
    this.#guard(() => {
      this.#sent.add(result);
      this.#channel?.send(place => events.attempt(test, result, this.#root, place));
    });
  }

  /** @param {TestError} error */
  onError(error) {
    this.#guard(() => this.#channel?.send(() => events.error(error)));
  }

  /** @param {FullResult} result */
  async onEnd(result) {
    this.#guard(() => {
      // A global timeout leaves attempts that Playwright never reports as ended.
      for (const test of this.#suite?.allTests() ?? []) {
        for (const attempt of test.results) if (!this.#sent.has(attempt)) this.onTestEnd(test, attempt);
      }
      this.#channel?.send(() => events.end(result));
    });
    await this.#channel?.close();
  }

  /** @param {() => void} forward */
  #guard(forward) {
    try {
      forward();
    } catch (error) {
      if (!this.#hasWarned) process.stderr.write(`runform: an event could not be forwarded: ${error}\n`);
      this.#hasWarned = true;
    }
  }
}

module.exports = RunformReporter;
module.exports.formatReportTable = require('./plugin-api.js').formatReportTable;
