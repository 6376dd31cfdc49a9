'use strict';

// Playwright's reporter objects as the JSON events of a blob report, which is all that the daemon reads.

const path = require('node:path');

/** @import { FullConfig, FullResult, Location, Suite, TestCase, TestError, TestResult, TestStep } from '@playwright/test/reporter' */

/** @typedef {{ method: string, params?: unknown }} Event */
/** @typedef {(file: string) => string} Place Gives the path under which the reader of the events finds a file. */

/**
 * @param {Record<string, unknown>} options
 * @param {FullConfig} config
 * @param {Suite} suite
 * @returns {Event[]}
 */
function begin(options, config, suite) {
  const { rootDir, configFile, maxFailures, tags, shard, metadata } = config;
  const { ci, gitCommit, endformReportURL } = metadata ?? {};
  const described = {
    rootDir,
    configFile: configFile && path.relative(rootDir, configFile),
    maxFailures,
    tags,
    shard,
    metadata: { ci, gitCommit, endformReportURL },
  };
  const projects = suite.suites.map(project => ({
    name: project.title,
    dependencies: project.project()?.dependencies,
    teardown: project.project()?.teardown,
    suites: project.suites.map(group),
  }));
  return [
    hello(options),
    { method: 'onConfigure', params: { config: described } },
    ...projects.map(project => ({ method: 'onProject', params: { project } })),
    { method: 'onBegin' },
  ];
}

/**
 * @param {Record<string, unknown>} given
 * @returns {Event}
 */
function hello({ configDir, ...given }) {
  const mergeAt = process.argv.indexOf('merge-reports');
  const own = Object.entries(given).filter(([key]) => !key.startsWith('_'));
  const params = {
    route: isReplay(given) ? 'replay' : 'live',
    options: JSON.parse(JSON.stringify(Object.fromEntries(own), spellPattern)),
    configDir: configDir ?? process.cwd(),
    cwd: process.cwd(),
    mergeArgs: mergeAt === -1 ? [] : process.argv.slice(mergeAt + 1),
    watch: Boolean(process.env.PWTEST_WATCH) || process.argv.some(arg => /^(--ui|test-server$)/.test(arg)),
    botName: process.env.PWTEST_BOT_NAME,
    platform: process.platform,
  };
  return { method: 'hello', params };
}

/** @param {Record<string, unknown>} options */
function isReplay(options) {
  return options._mode === 'merge' || process.argv.includes('merge-reports');
}

/**
 * @param {string} _key
 * @param {unknown} value
 */
function spellPattern(_key, value) {
  if (!(value instanceof RegExp)) return value;
  const flags = value.flags.replace(/[^ims]/g, '');
  return flags ? `(?${flags})${value.source}` : value.source;
}

/**
 * @param {Suite} suite
 * @returns {object}
 */
function group(suite) {
  const tests = suite.tests.map(test => ({
    testId: test.id,
    title: test.title,
    location: { line: test.location.line },
    repeatEachIndex: test.repeatEachIndex,
    retries: test.retries,
    tags: test.tags,
    annotations: test.annotations?.slice(),
  }));
  return { title: suite.title, suites: suite.suites.map(group), tests };
}

/**
 * @param {TestCase} test
 * @param {TestResult} result
 * @param {string} root
 * @param {Place} place
 * @returns {Event}
 */
function attempt(test, result, root, place) {
  const { status, duration, errors, annotations, retry, parallelIndex } = result;
  const attachments = result.attachments.map(({ name, contentType, body, path: file }) => ({
    name,
    contentType,
    path: body || !file ? undefined : place(file),
    base64: body?.toString('base64'),
  }));
  const params = {
    test: { testId: test.id, expectedStatus: test.expectedStatus, timeout: test.timeout, annotations: test.annotations },
    start: { retry, parallelIndex, startTime: +result.startTime },
    steps: flatSteps(result, root),
    output: [...result.stdout.map(data => chunk('stdout', data)), ...result.stderr.map(data => chunk('stderr', data))],
    result: { status, duration, errors, annotations, attachments },
  };
  return { method: 'attempt', params };
}

/**
 * The steps, parents first, as lists without names: a large run has millions.
 * @param {TestResult} result
 * @param {string} root
 */
function flatSteps(result, root) {
  /** @type {unknown[][]} */
  const flat = [];
  const began = result.startTime.getTime();
  /**
   * @param {TestStep} step
   * @param {number | null} parent
   */
  const add = (step, parent) => {
    const { title, subtitle, category, startTime, location } = step;
    const place = location && relative(location, root);
    const length = flat.push([parent, title, subtitle, category, startTime.getTime() - began, place, ending(step, result)]);
    for (const child of step.steps) add(child, length - 1);
  };
  for (const step of result.steps) add(step, null);
  return flat;
}

/**
 * @param {TestStep} step
 * @param {TestResult} result
 */
function ending({ duration, error, attachments = [], annotations = [] }, result) {
  if (!error && attachments.length === 0 && annotations.length === 0) return [duration];
  const indexes = attachments.map(own => result.attachments.indexOf(own)).filter(index => index >= 0);
  return [duration, error, indexes, annotations];
}

/**
 * @param {Location} location
 * @param {string} root
 */
function relative({ file, line, column }, root) {
  // Nearly every step is under the root, and path.relative is slow enough to show.
  const isUnderRoot = file[root.length] === path.sep && file.startsWith(root);
  return [isUnderRoot ? file.slice(root.length + 1) : path.relative(root, file), line ?? 0, column ?? 0];
}

/**
 * @param {'stdout' | 'stderr'} type
 * @param {string | Buffer} data
 */
function chunk(type, data) {
  return typeof data === 'string' ? { type, data } : { type, data: data.toString('base64'), isBase64: true };
}

/**
 * @param {TestError} error
 * @returns {Event}
 */
function error(error) {
  return { method: 'onError', params: { error } };
}

/**
 * @param {FullResult} result
 * @returns {Event}
 */
function end({ status, startTime, duration }) {
  return { method: 'onEnd', params: { result: { status, startTime: +startTime || undefined, duration: duration || 0 } } };
}

module.exports = { begin, attempt, error, end, isReplay };
