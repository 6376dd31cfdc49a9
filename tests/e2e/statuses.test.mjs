// Failures that the recorded fixtures lack, and ones worded to mislead. Each title begins with its status.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { Project, config } from './support.mjs';

const SUITE = `
const { test: base, expect: baseExpect } = require('@playwright/test');
const nodeAssert = require('node:assert');
const expect = baseExpect.extend({
  toBeEven: n => ({ pass: n % 2 === 0, message: () => n + ' is odd' }),
  toCrash: value => value.missing.field,
});
const test = base.extend({
  boxed: [async ({ page }, use) => { await page.locator('#none').click({ timeout: 200 }); await use(); }, { box: true }],
});
const soon = { timeout: 200 };
const sleep = ms => new Promise(resolve => setTimeout(resolve, ms));
test.beforeEach(({ page }) => page.setContent('<div>Target page, context or browser has been closed</div><p>1</p><p>2</p><input type=number>'));

test('failed: custom matcher', () => expect(3).toBeEven());
test('failed: custom message that names another error', () => expect(1, 'TypeError: net::ERR_FAILED').toBe(2));
test('failed: value that reads like a misuse', () => expect('a\\nMatcher error: b').toBe('c'));
test('failed: page that reads like a closed one', ({ page }) => expect(page.locator('div')).toHaveText('x', soon));
test('failed: node:assert', () => nodeAssert.deepStrictEqual({ a: 1 }, { a: 2 }));
test('failed: wrong kind of element', ({ page }) => page.locator('div').fill('a'));
test('failed: text for a number field', ({ page }) => page.locator('input').fill('a'));
test('failed: checking what is no checkbox', ({ page }) => page.locator('div').check());
test('failed: getter times out', ({ page }) => page.locator('#none').textContent(soon));
test('failed: getter is ambiguous', ({ page }) => page.locator('p').textContent());
test('failed: action in a boxed fixture', ({ boxed }) => {});
test('failed: waiting for an address', ({ page }) => page.waitForURL('**/x', soon));
test('failed: waiting for a response', ({ page }) => page.waitForResponse('**/x', soon));
test('failed: waiting for a function', ({ page }) => page.waitForFunction('false', null, soon));
test('failed: test timeout in an assertion', async ({ page }) => { test.setTimeout(4000); await expect(page.locator('#none')).toBeVisible({ timeout: 0 }); });
test('failed: test timeout while polling', async () => { test.setTimeout(4000); await expect.poll(() => 1, { timeout: 9000 }).toBe(2); });
test('failed: step timeout in an action', ({ page }) => test.step('pay', () => page.locator('#none').click(), soon));
test('failed: toPass never passes', () => expect(() => expect(1).toBe(2)).toPass(soon));
test('failed: assertion reworded on its way out', () => { try { expect(1).toBe(2); } catch (error) { error.message = 'Checkout: ' + error.message; throw error; } });
test('failed: soft assertion before an exception', () => { expect.soft(1).toBe(2); null.field; });

test('broken: exception worded like an assertion', () => { expect(1).toBe(1); throw new Error('expect(received).toBe(expected)'); });
test('broken: exception worded like an action', () => { throw new Error('locator.click: Timeout 5ms exceeded.'); });
test('broken: exception in the page', ({ page }) => page.evaluate(() => { throw new Error('Timeout 5ms exceeded'); }));
test('broken: bug in a custom matcher', () => expect({}).toCrash());
test('broken: unknown matcher', () => expect(1).toBeFoo());
test('broken: matcher with the wrong type', () => expect('1').toBeGreaterThan(0));
test('broken: invalid selector in an assertion', ({ page }) => expect(page.locator('div[')).toBeVisible());
test('broken: invalid selector in an action', ({ page }) => page.locator('div[').click());
test('broken: invalid XPath in an assertion', ({ page }) => expect(page.locator('xpath=//[')).toBeVisible(soon));
test('broken: no baseline', ({ page }) => expect(page).toHaveScreenshot());
test('broken: polled function throws', () => expect.poll(() => { throw new Error('no database'); }).toBe(1));
test('broken: bug in a step of toPass', () => expect(() => test.step('try', () => null.field)).toPass(soon));
test('broken: test timeout in a pause', async ({ page }) => { test.setTimeout(4000); await page.waitForTimeout(9000); });
test('broken: test timeout after a caught action', async ({ page }) => { test.setTimeout(4000); await page.locator('#none').click(soon).catch(() => {}); await sleep(9000); });

test('passed: steps that fail inside toPass', async () => { let tries = 0; await expect(() => test.step('try', () => expect(++tries).toBe(2))).toPass(); });
test('passed: caught action outside a step', ({ page }) => page.locator('#none').click(soon).catch(() => {}));
test('passed: expected failure in a step', async () => { test.fail(); await test.step('pay', () => expect(1).toBe(2)); });
test('warning: caught step', () => test.step('banner', () => { throw new Error('absent'); }).catch(() => {}));
`;

test('an error is judged by its kind and its step, not by its words', async t => {
  const project = new Project(t, { 'playwright.config.js': config({ fullyParallel: true, workers: 2 }), 'a.spec.js': SUITE });
  await project.playwright(['test']);
  const { tests } = project.results();
  assert.equal(tests.length, SUITE.match(/^test\('/gm).length);
  const wrong = tests.filter(test => !test.title.startsWith(`${test.status}:`));
  assert.deepEqual(wrong.map(({ title, status, reason }) => [title, status, reason]), []);
});
