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
    route: given._mode === 'merge' || mergeAt !== -1 ? 'replay' : 'live',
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
 * Each step's beginning and end, parents first.
 * @param {TestResult} result
 * @param {string} root
 */
function flatSteps(result, root) {
  /** @type {[object, object][]} */
  const flat = [];
  /**
   * @param {TestStep} step
   * @param {string} [parentStepId]
   */
  const add = (step, parentStepId) => {
    const id = String(flat.length);
    const { title, subtitle, category, duration, error } = step;
    const location = step.location && relative(step.location, root);
    const attachments = step.attachments?.length ? step.attachments.map(own => result.attachments.indexOf(own)).filter(index => index >= 0) : undefined;
    const annotations = step.annotations?.length ? step.annotations : undefined;
    flat.push([
      { id, parentStepId, title, subtitle, category, startTime: step.startTime.getTime(), location },
      { id, duration, error, attachments, annotations },
    ]);
    for (const child of step.steps) add(child, id);
  };
  for (const step of result.steps) add(step);
  return flat;
}

/**
 * @param {Location} location
 * @param {string} root
 */
function relative({ file, line, column }, root) {
  // Nearly every step is under the root, and path.relative is slow enough to show.
  const isUnderRoot = file[root.length] === path.sep && file.startsWith(root);
  return { file: isUnderRoot ? file.slice(root.length + 1) : path.relative(root, file), line, column };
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

module.exports = { begin, attempt, error, end };
