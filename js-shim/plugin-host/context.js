// A plug-in's `ReportContext`. It holds no query logic: the binary selects, groups and counts.
'use strict';

const { ask } = require('./channel.js');

/** @typedef {import('../plugin-api').QueryResultItem} Item */

/** An item's place in the binary's query. Copies made by spreading keep it, and JSON leaves it out. */
const POSITION = Symbol('position');

/** @type {Map<number, Item>} */
const known = new Map();

/**
 * Gives `object` a member that is computed when it is first read.
 * @param {object} object
 * @param {string} name
 * @param {() => unknown} compute
 */
function lazy(object, name, compute) {
  const settle = (/** @type {unknown} */ value) => {
    Object.defineProperty(object, name, { value, enumerable: true, writable: true, configurable: true });
    return value;
  };
  Object.defineProperty(object, name, { get: () => settle(compute()), set: settle, enumerable: true, configurable: true });
}

/**
 * Adds what is too bulky to send unasked.
 * @param {any} item
 * @param {number} position
 * @returns {Item}
 */
function complete(item, position) {
  item[POSITION] = position;
  lazy(item, 'originalResource', () => ask('resource', { position }));
  item.attempts?.forEach((/** @type {any} */ attempt, /** @type {number} */ index) => {
    const detail = () => ask('detail', { position, attempt: index });
    Object.defineProperty(attempt, 'detail', { value: detail });
    if (attempt.status === 'failed' || attempt.status === 'broken') lazy(attempt, 'errors', () => detail().errors);
    else attempt.errors = [];
  });
  return item;
}

/** @param {number[]} positions */
function itemsAt(positions) {
  const missing = positions.filter((position) => !known.has(position));
  if (missing.length > 0) {
    /** @type {unknown[]} */
    const items = ask('items', { positions: missing });
    missing.forEach((position, index) => known.set(position, complete(items[index], position)));
  }
  return positions.map((position) => /** @type {Item} */ (known.get(position)));
}

/** @param {readonly any[]} items */
function positionsOf(items) {
  if (!Array.isArray(items) || !items.every((item) => item?.[POSITION] !== undefined)) {
    throw new TypeError('stateQuery takes an array of items that came from the context or from stateQuery');
  }
  return items.map((item) => item[POSITION]);
}

/** @param {unknown} values */
const texts = (values) => [values ?? []].flat().map(String).filter(Boolean);

const getItems = () => itemsAt(ask('all'));

/**
 * The items that the binary keeps when it is asked this.
 * @param {string} question
 * @param {object} details
 * @param {readonly Item[]} items
 * @returns {Item[]}
 */
function kept(question, details, items) {
  return ask(question, { ...details, positions: positionsOf(items) }).map((/** @type {number} */ index) => items[index]);
}

/**
 * @param {boolean} isStateVerified
 * @returns {import('../plugin-api').StateQuery}
 */
const stateQuery = (isStateVerified) => ({
  isStateVerified,
  dataSource: 'state',
  init: async () => {},
  getItems,
  getResources: () => ask('resources'),
  filterByTarget: (target, items = getItems()) => kept('target', { targets: texts(target) }, items),
  filter: (filters, items = getItems()) => kept('filter', { filters: texts(filters) }, items),
  getStats: (items = getItems()) => ask('stats', { positions: positionsOf(items) }),
  group(items, key) {
    /** @type {[string, number[]][]} */
    const groups = key ? ask('group', { key, positions: positionsOf(items) }) : [['all', [...items.keys()]]];
    return Object.fromEntries(groups.map(([name, indexes]) => [name, indexes.map((index) => items[index])]));
  },
});

/**
 * @param {Record<string, any>} told The members that the binary sends with each request.
 * @returns {import('../plugin-api').ReportContext}
 */
function createContext(told) {
  /** @type {any} */
  const context = Object.fromEntries(Object.entries(told).filter(([, value]) => value !== null));
  context.stateQuery = stateQuery(told.isStateVerified);
  context.history = () => ask('history');
  lazy(context, 'items', () => itemsAt(ask('selected')));
  lazy(context, 'stats', () => ask('stats'));
  lazy(context, 'runs', () => ask('runs'));
  return context;
}

module.exports = { createContext };
