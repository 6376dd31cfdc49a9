// Importing a plug-in's file: through jiti where that is installed, else as Node itself can.
'use strict';

const { spawnSync } = require('node:child_process');
const fs = require('node:fs');
const Module = require('node:module');
const path = require('node:path');
const { pathToFileURL } = require('node:url');
const { setup } = require('./channel.js');
const { Breach } = require('./faults.js');

const API_NAMES = ['runform', '@fromeroc9/testform'];
const API_FILE = require.resolve('../plugin-api.js');

/**
 * @param {string} request
 * @param {string | null | undefined} from
 */
function resolved(request, from) {
  try {
    return from ? Module.createRequire(from).resolve(request) : undefined;
  } catch {
    return undefined;
  }
}

/** The folder of a jiti that has `virtualModules`: Runform's own, else the project's. */
function findJiti() {
  const project = path.join(setup.root, 'package.json');
  for (const from of [setup.binary, resolved('runform', project), project]) {
    const manifest = resolved('jiti/package.json', from);
    const [major, minor] = manifest ? require(manifest).version.split('.').map(Number) : [];
    if (manifest && (major > 2 || (major === 2 && minor >= 7))) return path.dirname(manifest);
  }
  return undefined;
}

/**
 * @param {string} folder
 * @returns {(file: string) => Promise<any>}
 */
function withJiti(folder) {
  const tsconfig = path.join(setup.root, 'tsconfig.json');
  const modules = path.join(setup.root, 'node_modules');
  /** @param {string | false} tsconfigPaths */
  const create = (tsconfigPaths) =>
    require(folder).createJiti(path.join(setup.root, 'package.json'), {
      virtualModules: Object.fromEntries(API_NAMES.map((name) => [name, require(API_FILE)])),
      // Code is never cached in the folder for temporary files, where other users could change it.
      fsCache: fs.existsSync(modules) && path.join(modules, '.cache', 'runform'),
      tsconfigPaths,
    });
  let jiti;
  try {
    jiti = create(fs.existsSync(tsconfig) && tsconfig);
  } catch {
    // The tests' tsconfig.json may extend a package that a reporting job does not install.
    jiti = create(false);
  }
  return (file) => jiti.import(file);
}

/** @returns {(file: string) => Promise<any>} */
function withNode() {
  const hook = `export const resolve = (name, context, next) =>
    next(${JSON.stringify(API_NAMES)}.includes(name) ? ${JSON.stringify(pathToFileURL(API_FILE))} : name, context);`;
  Module.register(`data:text/javascript,${encodeURIComponent(hook)}`);
  return (file) => {
    if (/ts$/i.test(file) && !(/** @type {any} */ (process.features).typescript)) {
      throw new Breach(
        'is TypeScript, which needs the npm package `runform` or `jiti` 2.7 in the project, or Node 22.18 or later',
      );
    }
    return import(pathToFileURL(file).href).catch((error) => {
      // Node tells where a module's syntax is wrong only when it is asked to check the file.
      if (error instanceof SyntaxError) error.stack += `\n${spawnSync(process.execPath, ['--check', file]).stderr}`;
      throw error;
    });
  };
}

function createImporter() {
  // Node loads CommonJS itself even under jiti, and has no public hook for it before version 22.
  const internals = /** @type {any} */ (Module);
  const resolve = internals._resolveFilename;
  internals._resolveFilename = (/** @type {string} */ name, /** @type {unknown[]} */ ...rest) =>
    API_NAMES.includes(name) ? API_FILE : resolve.call(Module, name, ...rest);
  return jitiFolder ? withJiti(jitiFolder) : withNode();
}

const jitiFolder = findJiti();
const importFile = createImporter();

/** @type {Map<string, any>} */
const plugins = new Map();

/**
 * The export that has the method: the default one if it does, and an instance if it is a class.
 * @param {string} file
 * @param {string} method
 */
async function loadPlugin(file, method) {
  if (!plugins.has(file)) {
    const exported = await importFile(file);
    const candidates = [exported, exported?.default].flatMap((each) => [each?.default, ...Object.values(each ?? {}), each]);
    const found = candidates.find((each) => typeof (each?.prototype ?? each)?.[method] === 'function');
    if (!found) throw new Breach(`exports no object with a ${method}() method`);
    plugins.set(file, typeof found === 'function' ? new found() : found);
  }
  return plugins.get(file);
}

module.exports = { loadPlugin };
