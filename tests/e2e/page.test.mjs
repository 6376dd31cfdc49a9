// The HTML report of a real Playwright run, in a real browser.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import fs from 'node:fs';
import http from 'node:http';
import path from 'node:path';
import { after, describe, test } from 'node:test';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { chromium, expect } from '@playwright/test';
import { assertAccessible, publish, recordShop, serve, visit } from './page-support.mjs';
import { Project, launchOptions } from './support.mjs';

const shop = await recordShop({ after });
const browser = await chromium.launch(launchOptions);
after(() => browser.close());

const titles = page => page.locator('.row .title');
const block = (page, heading) => page.locator('section').filter({ has: page.getByRole('heading', { name: heading }) });
const isLoaded = image => expect.poll(() => image.evaluate(element => element.naturalWidth)).toBeGreaterThan(0);

async function openTest(t, query, { url = shop.bad, ...options } = {}) {
  const page = await visit(t, browser, `${url}#tests?q=${encodeURIComponent(query)}`, options);
  await page.locator('.row').first().click();
  await page.locator('.circumstances').waitFor();
  return page;
}

describe('the overview', () => {
  test('gives the verdict, counts, changes, causes, flaky and quarantined tests and the trend', async t => {
    const page = await visit(t, browser, shop.bad);
    await expect(page.getByRole('heading', { level: 1 })).toContainText('FAILED 5 of 15 tests failing');
    await expect(page.locator('.counts li')).toHaveText([
      '4 PASSED',
      '4 FAILED',
      '2 WARNING',
      '3 BROKEN',
      '2 SKIPPED',
      '46.2% Pass rate',
    ]);
    await expect(block(page, 'New failures 5')).toContainText('Checkout › shows the total');
    await expect(block(page, 'Flaky 2')).toContainText('settles on a retry');
    await expect(block(page, 'Quarantined 2')).toContainText('rounds old prices');
    await expect(page.getByRole('img', { name: 'Pass rate of the last 2 runs: 100%, 46.2%' })).toBeVisible();
    await block(page, 'Causes')
      .getByRole('link', { name: /price list is unreadable/ })
      .click();
    await expect(titles(page)).toHaveText(['reads the price list', 'reads the price list']);
  });

  test("is styled and shows every failure under Jenkins's policy, on a sub-path", async t => {
    const server = http.createServer((request, response) => {
      response.setHeader(
        'Content-Security-Policy',
        "sandbox allow-same-origin; default-src 'none'; img-src 'self'; style-src 'self'",
      );
      response.setHeader('Content-Type', request.url.endsWith('.css') ? 'text/css' : 'text/html');
      fs.readFile(new URL(path.basename(request.url), shop.bad), (_, bytes) => response.end(bytes));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const page = await browser.newPage();
    t.after(() => page.close().then(() => server.close()));
    await page.goto(`http://127.0.0.1:${server.address().port}/job/7/artifact/index.html`);
    await expect(page.locator('.counts')).toHaveCSS('display', 'grid');
    await expect(page.getByRole('navigation')).toBeHidden();
    await expect(page.locator('.failures > ol > li')).toHaveCount(7);
    await block(page, 'New failures').getByRole('link', { name: 'shows the total' }).click();
    await expect(page.locator(':target')).toContainText('Received: "$0.00"');
    await expect(page.locator(':target').getByRole('link', { name: 'screenshot' })).toHaveAttribute(
      'href',
      /^attachments\/\w+\.png$/,
    );
  });
});

describe('the test list', () => {
  test('puts failures first, with history', async t => {
    const page = await visit(t, browser, `${shop.bad}#tests`);
    await expect(titles(page)).toHaveCount(15);
    const statuses = await page
      .locator('.row > .icon')
      .evaluateAll(icons => icons.map(icon => icon.ariaLabel[0]).join(''));
    assert.equal(statuses, 'FFBBBFFWWPPPPSS');
    await expect(page.locator('.row').first().getByRole('img', { name: 'Last 2 runs: passed, failed' })).toBeVisible();
  });

  test('searches titles, tags, files and errors, and filters with negation', async t => {
    const page = await visit(t, browser, `${shop.bad}#tests`);
    const counts = {
      CAFE: 2,
      '@smoke': 3,
      'checkout.spec': 2,
      '$0.00': 1,
      '"list is unreadable"': 2,
      'Checkout › shows': 1,
      'status:failed status:broken': 7,
      '-status:passed !s:skipped': 9,
      'project:"Ann\'s phone"': 5,
      '@smoke -project:desktop': 1,
      'change:new-failure -is:quarantined': 5,
      'is:flaky': 2,
      'constructor:x': 0,
      '"': 15,
    };
    for (const [query, count] of Object.entries(counts)) {
      await page.getByRole('searchbox').fill(query);
      await expect(titles(page), query).toHaveCount(count);
    }
  });

  test('keeps filters, groups and order in the address, so that Back and reloading work', async t => {
    const page = await visit(t, browser, `${shop.bad}#tests`);
    await page.getByRole('button', { name: 'BROKEN 3' }).click();
    await page.locator('summary', { hasText: 'Project' }).click();
    await page.getByRole('button', { name: "Leave out Ann's phone" }).click();
    await expect(page.getByRole('searchbox')).toHaveValue('status:broken -project:"Ann\'s phone"');
    await page.reload();
    await expect(titles(page)).toHaveCount(2);
    await page.goBack();
    await expect(titles(page)).toHaveCount(3);
    await page.goBack();
    await page.getByLabel('Sort').selectOption('slowest');
    await expect(titles(page).first()).toContainText('Checkout');
    await page.getByLabel('Group', { exact: true }).selectOption('file');
    await page.getByRole('button', { name: /prices\.spec\.js/ }).click();
    await expect(titles(page)).toHaveCount(5);
  });

  test('works from the keyboard', async t => {
    const page = await visit(t, browser, shop.bad);
    await page.getByRole('navigation').waitFor();
    await page.keyboard.press('/');
    await expect(page.getByRole('searchbox')).toBeFocused();
    await page.keyboard.type('checkout');
    for (const key of ['ArrowDown', 'j', 'Enter']) await page.keyboard.press(key);
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Checkout › looks as designed');
    await page.keyboard.press('k');
    await expect(page.getByRole('heading', { level: 1 })).toHaveText('Checkout › shows the total');
    await page.keyboard.press('Escape');
    await expect(titles(page)).toHaveCount(2);
  });
});

describe('the test page', () => {
  test('shows the error, the steps opened at it, output, attachments, annotations and history', async t => {
    const page = await openTest(t, 'shows the total');
    await expect(page.locator('.outcome')).toContainText('FAILED');
    await expect(page.locator('.error .ansi-red.ansi-inverse').first()).toHaveText('0');
    await expect(page.locator('.at-fault')).toContainText("toHaveText('$24.00')");
    await expect(page.locator('.steps').getByText(/Expect "toHaveText"/)).toBeVisible();
    await expect(page.locator('.steps').getByText('Set content')).toHaveCount(0);
    await page.getByLabel('Filter steps').fill('set content');
    await expect(page.locator('.steps .what')).toHaveText([/Fill the basket/, /Set content/]);
    await expect(page.locator('.output .stderr')).toHaveText('price service is slow\n');
    await expect(block(page, 'Attachments')).toContainText('{ "mugs": 2 }');
    await isLoaded(page.getByRole('img', { name: 'screenshot' }));
    await expect.poll(() => page.locator('video').evaluate(video => video.videoWidth)).toBe(300);
    await expect(block(page, 'Annotations').getByRole('link')).toHaveAttribute(
      'href',
      'https://tracker.example.test/SHOP-7',
    );
    await expect(page.locator('.history li')).toHaveCount(2);
  });

  test('has a tab for each attempt, and opens a flaky test at the one that failed', async t => {
    const page = await openTest(t, 'settles');
    await expect(page.getByRole('tab', { selected: true })).toHaveAccessibleName(/FAILED Attempt 1/);
    await page.getByRole('tab', { selected: true }).press('ArrowRight');
    await expect(page.locator('.error')).toHaveCount(0);
    await page.reload();
    await expect(page.getByRole('tab', { selected: true })).toHaveAccessibleName(/Attempt 2/);
  });

  test('compares screenshots', async t => {
    const page = await openTest(t, 'looks as designed');
    await isLoaded(page.getByRole('img', { name: 'Expected: basket.png' }));
    await page.getByRole('slider').fill('25');
    await expect(page.locator('.slider > div').last()).toHaveCSS('clip-path', 'inset(0px 0px 0px 25%)');
    await page.getByRole('tab', { name: 'Diff' }).click();
    await isLoaded(page.getByRole('img', { name: 'Diff: basket.png' }));
  });

  test('names the quarantine rule and the original result', async t => {
    await expect(block(await openTest(t, 'is:quarantined'), 'Quarantine').locator('dd')).toHaveText([
      '@quarantine',
      'FAILED',
    ]);
  });

  test('copies a command that runs that test and no other', async t => {
    for (const [query, title] of [
      ['"echo 1)" -too', "it's $(echo 1)"],
      ['café project:"Ann\'s phone"', 'lists the café menu'],
    ]) {
      const page = await openTest(t, query, { permissions: ['clipboard-read', 'clipboard-write'] });
      await block(page, 'Run it again').getByRole('button').click();
      await page.getByRole('button', { name: 'Copied' }).waitFor();
      const command = (await page.evaluate(() => navigator.clipboard.readText())).replace(
        /^npx playwright /,
        'node node_modules/@playwright/test/cli.js ',
      );
      const { stdout } = await shop.project.start('sh', ['-c', `${command} --list --reporter=list`]);
      assert.ok(stdout.includes(`${title}\nTotal: 1 test`), stdout);
    }
  });

  test('offers a trace as a download with the command that shows it', async t => {
    const page = await openTest(t, 'shows the total');
    const [, quotedPath] = (await block(page, 'Trace').locator('.command code').textContent()).split(
      'npx playwright show-trace ',
    );
    const href = await block(page, 'Trace')
      .getByRole('link', { name: /Download/ })
      .evaluate(link => link.href);
    assert.equal((await shop.project.start('sh', ['-c', `ls ${quotedPath}`])).stdout.trim(), fileURLToPath(href));
  });

  test('keeps markup and javascript: addresses as text, from a file and under `runform open`', async t => {
    for (const url of [shop.bad, await serve(t, shop.project)]) {
      const page = await openTest(t, 'markup', { url });
      await page.getByRole('button', { name: 'Open all' }).click();
      for (const place of ['.test h1', '.error', '.steps', '.output', '.test .aside dl'])
        await expect(page.locator(place).first()).toContainText('<img src=x');
      await expect(page.locator('img, a[href^="javascript" i]')).toHaveCount(0);
      for (const href of await block(page, 'Attachments')
        .getByRole('link')
        .evaluateAll(links => links.map(link => link.href))) {
        const attachment = await page.context().newPage();
        // A text file has no icon of its own.
        await attachment.route('**/favicon.ico', route => route.fulfill());
        await attachment.goto(href);
        assert.deepEqual(await attachment.evaluate(() => [document.contentType, window.injected]), [
          'text/plain',
          undefined,
        ]);
      }
      assert.equal(await page.evaluate(() => window.injected), undefined);
    }
  });
});

test('the timeline has a lane for each worker, zooms, and opens the attempt that is clicked', async t => {
  const page = await visit(t, browser, `${shop.bad}#timeline`);
  await expect(page.locator('.lane-names span')).toHaveText(['worker 0', 'worker 1']);
  await page.getByRole('button', { name: 'Zoom in' }).click();
  await expect(page).toHaveURL(/from=\d+&to=\d+/);
  await page.goBack();
  const { x, y, width } = await page.locator('canvas').boundingBox();
  for (let at = 0; at < width && !(await page.locator('.tip', { hasText: 'shows the total' }).isVisible()); at += 5) {
    await page.mouse.move(x + at, y + (at % 10 ? 11 : 33));
  }
  await page.mouse.down();
  await page.mouse.up();
  await expect(page.getByRole('heading', { level: 1 })).toHaveText('Checkout › shows the total');
  await expect(page.getByRole('tab', { selected: true })).toHaveAccessibleName(/Attempt 1/);
});

test('every view is accessible and fits its screen: light, dark and on a phone', async t => {
  for (const options of [
    { colorScheme: 'light' },
    { colorScheme: 'dark' },
    { viewport: { width: 360, height: 740 } },
  ]) {
    const check = async page => {
      await assertAccessible(page);
      assert.ok(
        await page.evaluate(() => document.documentElement.scrollWidth <= innerWidth),
        `${page.url()} is too wide`,
      );
    };
    for (const [url, ready] of [
      [shop.good, 'nav'],
      [shop.bad, 'nav'],
      [`${shop.bad}#tests?group=file&q=-status:skipped`, '.row'],
      [`${shop.bad}#timeline`, 'canvas'],
    ]) {
      const page = await visit(t, browser, url, options);
      await page.locator(ready).first().waitFor();
      await check(page);
    }
    for (const query of ['shows the total', 'looks as designed', 'is:quarantined'])
      await check(await openTest(t, query, options));
  }
});

test('the theme can be chosen, and stays', async t => {
  const page = await visit(t, browser, await serve(t, shop.project));
  await page.getByRole('button', { name: /light and dark/ }).click();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');
});

test('a single file shows its screenshots far from its folder', async t => {
  const alone = new Project(t).path('sent.html');
  fs.copyFileSync(new URL(await publish(shop.project, ['render', '--single-file'], 'single')), alone);
  const url = pathToFileURL(alone).href;
  const page = await openTest(t, 'shows the total', { url });
  await isLoaded(page.getByRole('img', { name: 'screenshot' }));
  await expect(page.locator('.files > p', { hasText: 'video' })).toContainText('In the report folder');
  await isLoaded((await openTest(t, 'looks as designed', { url })).getByRole('img', { name: 'Actual: basket.png' }));
});

test('attachments that the store lacks are marked absent', async t => {
  const elsewhere = new Project(t);
  fs.cpSync(shop.project.path('.testform/results'), elsewhere.path('.testform/results'), { recursive: true });
  const page = await openTest(t, 'shows the total', { url: await publish(elsewhere, ['render']) });
  await expect(page.locator('.files > p', { hasText: 'screenshot' })).toContainText('absent');
  await expect(page.locator('a[href^="attachments/"]')).toHaveCount(0);
});

describe('runform open', () => {
  test("opens a trace in the project's own trace viewer", async t => {
    const page = await openTest(t, 'shows the total', { url: await serve(t, shop.project) });
    const [viewer] = await Promise.all([
      page.context().waitForEvent('page'),
      page.getByRole('link', { name: 'Open trace' }).click(),
    ]);
    await expect(viewer.getByRole('treeitem', { name: /Fill the basket/ })).toBeVisible({ timeout: 30_000 });
  });

  test('serves the folder and nothing else, to this machine alone', async t => {
    const folder = shop.project.path('good');
    fs.symlinkSync(shop.project.path('playwright.config.js'), path.join(folder, 'link.txt'));
    fs.writeFileSync(path.join(folder, 'other.html'), '<script></script>');
    const { port } = new URL(await serve(t, shop.project, 'good/index.html'));
    const get = async (path, headers) =>
      (await once(http.get({ host: '127.0.0.1', port, path, headers, agent: false }), 'response'))[0].resume();
    for (const outside of [
      '/../playwright.config.js',
      '/%2e%2e%2fplaywright.config.js',
      '/link.txt',
      '/.runform.lock',
      '/trace-viewer/../../../package.json',
    ]) {
      assert.equal((await get(outside)).statusCode, 404, outside);
    }
    assert.equal((await get('/', { host: 'shop.example.test' })).statusCode, 403);
    assert.equal((await get('/', { range: 'bytes=0-9' })).statusCode, 206);
    assert.equal((await get('/other.html')).headers['content-security-policy'], 'sandbox');
  });

  test('says so when there is no report', async t => {
    const { code, stderr } = await new Project(t).runform(['open']);
    assert.equal(code, 1);
    assert.match(stderr, /runform-report is not a folder with an index\.html/);
  });
});
