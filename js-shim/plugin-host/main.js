// Runs users' reports and formats for the binary, one request at a time.
'use strict';

// What plug-ins print must stay out of the report, and out of the channel.
Object.defineProperty(process, 'stdout', { value: process.stderr });

const { receive, send } = require('./channel.js');
const { Breach, faultOf, guard } = require('./faults.js');

const setClock = guard();

const { createContext } = require('./context.js');
const { loadPlugin } = require('./loader.js');

/**
 * @typedef {{ text: string } | { base64: string }} Content
 * @typedef {object} Request
 * @property {keyof typeof members} member
 * @property {string} file
 * @property {boolean} isFormat
 * @property {Record<string, any>} context
 * @property {string} format
 * @property {import('../plugin-api').ReportData} data
 * @property {Content | null} template
 */

/** What a plug-in report returned. A plug-in format gets the very object, with all that JSON would lose. */
let collected = /** @type {object | undefined} */ (undefined);
/** @type {import('../plugin-api').ReportContext} */
let context;

/**
 * @param {unknown} value
 * @returns {Content}
 */
function contentOf(value) {
  if (typeof value === 'string') return { text: value };
  if (value instanceof Uint8Array) return { base64: Buffer.from(value).toString('base64') };
  if (value instanceof ArrayBuffer) return contentOf(new Uint8Array(value));
  throw new Breach(`returned the wrong shape: it must be a string or a Buffer, not ${value === null ? null : typeof value}`);
}

/** @param {Request} request */
function dataOf({ data }) {
  return collected ? { ...data, ...collected } : data;
}

const members = {
  /** @type {(plugin: any, request: Request) => unknown} */
  load(plugin, { isFormat }) {
    if (isFormat && (typeof plugin.extension !== 'string' || !/^[^/\\]+$/.test(plugin.extension))) {
      throw new Breach("has no valid `extension`, such as '.txt'");
    }
    return {
      name: String(plugin.name ?? ''),
      description: String(plugin.description ?? ''),
      extension: isFormat ? plugin.extension.replace(/^\.?/, '.') : '',
      isBinary: Boolean(plugin.isBinary),
      formats: Object.keys(plugin.formats ?? {}),
    };
  },

  /** @type {(plugin: any, request: Request) => Promise<unknown>} */
  async collect(plugin) {
    const data = await plugin.collect(context);
    collected = data;
    try {
      JSON.stringify(data?.metadata);
      return data;
    } catch {
      // Only plug-in formats can make use of metadata that JSON cannot hold, and they get it.
      return { ...data, metadata: undefined };
    }
  },

  /** @type {(plugin: any, request: Request) => Promise<unknown>} */
  async templates(plugin, { format }) {
    const template = await (typeof plugin.templates === 'function'
      ? plugin.templates(format, context)
      : plugin.templates?.[format]);
    return template ? contentOf(template) : null;
  },

  /** @type {(plugin: any, request: Request) => Promise<unknown>} */
  async formats(plugin, request) {
    if (typeof plugin.formats[request.format] !== 'function') throw new Breach(`has no function for ${request.format}`);
    return contentOf(await plugin.formats[request.format](dataOf(request), context));
  },

  /** @type {(plugin: any, request: Request) => Promise<unknown>} */
  async render(plugin, request) {
    const { template } = request;
    const given = template && ('text' in template ? template.text : Buffer.from(template.base64, 'base64'));
    return contentOf(await plugin.render(dataOf(request), context, given ?? undefined));
  },
};

async function serve() {
  for (;;) {
    /** @type {Request} */
    const request = receive();
    setClock(true);
    try {
      if (request.context) context ??= createContext(request.context);
      const plugin = await loadPlugin(request.file, request.isFormat ? 'render' : 'collect');
      const result = await members[request.member](plugin, request);
      // The process is ended once it has answered, so what the plug-in printed must be out by then.
      await new Promise((resolve) => process.stderr.write('', resolve));
      send({ result: result ?? null });
    } catch (error) {
      send({ fault: faultOf(error) });
    }
    setClock(false);
  }
}

serve();
