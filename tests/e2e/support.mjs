// A scratch project with real Playwright, a real Chromium and this checkout as the package `runform`.

import { spawn } from 'node:child_process';
import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { fileURLToPath } from 'node:url';

export const repository = fileURLToPath(new URL('../..', import.meta.url));
const executable = process.platform === 'win32' ? 'runform.exe' : 'runform';
export const binary = path.resolve(process.env.RUNFORM_BINARY ?? path.join(repository, 'target', 'debug', executable));

const onPath = name => process.env.PATH.split(path.delimiter).map(folder => path.join(folder, name)).find(fs.existsSync);

/** Without a browser on PATH or in CHROMIUM, Playwright's own is used. */
export const launchOptions = {
  executablePath: process.env.CHROMIUM ?? ['chromium', 'chromium-browser', 'google-chrome'].map(onPath).find(Boolean),
  args: ['--disable-background-networking', '--disable-component-update', '--disable-sync', '--disable-quic'],
};

export const blobs = name => path.join(repository, 'fixtures', 'blobs', name);

const INHERITED = /^(PATH|HOME|USERPROFILE|LOCALAPPDATA|SYSTEMROOT|TEMP|TMP|TMPDIR|LANG|PLAYWRIGHT_BROWSERS_PATH)$/i;

export class Project {
  /** Removed when the test, or the file that `t` comes from, ends. */
  constructor(t, files = {}, modules = path.join(repository, 'node_modules')) {
    this.root = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), 'runform test ')));
    t.after(() => fs.rmSync(this.root, { recursive: true, force: true, maxRetries: 5 }));
    fs.mkdirSync(this.path('node_modules'));
    fs.symlinkSync(repository, this.path('node_modules/runform'), 'junction');
    fs.symlinkSync(path.join(modules, '@playwright'), this.path('node_modules/@playwright'), 'junction');
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(name) {
    return path.join(this.root, name);
  }

  write(name, content) {
    fs.mkdirSync(path.dirname(this.path(name)), { recursive: true });
    fs.writeFileSync(this.path(name), content);
  }

  read(name) {
    return fs.readFileSync(this.path(name), 'utf8');
  }

  results(folder = 'runform-report') {
    return JSON.parse(this.read(`${folder}/results.json`));
  }

  /** The result is a promise of `{ code, stdout, stderr }` that also has the `child`. */
  start(command, args, { env, ...options } = {}) {
    const inherited = Object.fromEntries(Object.entries(process.env).filter(([name]) => INHERITED.test(name)));
    const browser = launchOptions.executablePath && { CHROMIUM: launchOptions.executablePath };
    const child = spawn(command, args, { cwd: this.root, env: { ...inherited, ...browser, RUNFORM_BINARY: binary, ...env }, ...options });
    const output = { stdout: '', stderr: '' };
    for (const stream of ['stdout', 'stderr']) child[stream].setEncoding('utf8').on('data', text => (output[stream] += text));
    const finished = new Promise((resolve, reject) => child.on('error', reject).on('close', code => resolve({ code, ...output })));
    return Object.assign(finished, { child, output });
  }

  runform(args, options) {
    return this.start(binary, args, options);
  }

  playwright(args, options) {
    return this.start(process.execPath, [this.path('node_modules/@playwright/test/cli.js'), ...args], options);
  }
}

/** The text of a CommonJS Playwright config that uses the tests' browser. */
export function config({ use, ...rest } = {}) {
  return `module.exports = ${JSON.stringify({ reporter: [['runform']], ...rest, use: { launchOptions, ...use } })};`;
}

/** Waits until `check` returns something true, and returns that. */
export async function until(check, timeout = 60_000) {
  for (const deadline = Date.now() + timeout; Date.now() < deadline; await new Promise(resolve => setTimeout(resolve, 50))) {
    const value = await check();
    if (value) return value;
  }
  throw new Error(`still waiting for ${check}`);
}
