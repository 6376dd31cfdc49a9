import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { test } from 'node:test';
import { Project, binary, blobs, repository } from './support.mjs';

/** A project with one recorded run, and these files among its plug-ins. */
async function projectWith(t, plugins, files = {}) {
  const placed = Object.entries(plugins).map(([name, source]) => [`.testform/reports/${name}`, source]);
  const project = new Project(t, { ...Object.fromEntries(placed), ...files });
  await project.runform(['merge', blobs('endform')]);
  return project;
}

async function report(project, ...args) {
  const { code, stdout, stderr } = await project.runform(['report', ...args]);
  assert.equal(code, 0, stderr);
  return stdout;
}

const TALLY = `import { formatReportTable, type IReport, type IReportFormat, type ReportContext } from 'runform';
export const tally: IReport = {
  name: 'team-tally',
  description: 'Counts for one team',
  async collect(context: ReportContext) {
    console.log('working');
    const groups = context.stateQuery.group(context.items, 'verdict');
    return {
      title: 'Tally of ' + (context.variables.team ?? 'all'),
      metrics: { Tests: context.stats.total },
      headers: ['Verdict', 'Tests'],
      rows: Object.entries(groups).map(([verdict, items]) => [verdict, items.length]),
      sections: [{ heading: 'Note', blocks: [{ type: 'text', text: 'Signed off' }] }],
    };
  },
  formats: { box: data => formatReportTable(data.headers, data.rows) },
};
export type Unused = IReportFormat;`;

test('a TypeScript report works with built-in formats and with its own', async t => {
  const project = await projectWith(t, { 'tally.ts': TALLY });
  const { counts } = project.results();
  const data = JSON.parse(await report(project, 'team-tally', '-format=json', '-var=team=Pagos é'));
  assert.deepEqual([data.title, data.metrics], ['Tally of Pagos é', { Tests: counts.total }]);
  for (const [verdict, count] of data.rows) assert.equal(count, counts[verdict]);
  assert.match(await report(project, 'tally', '-format=html'), /Signed off/);
  assert.equal(
    await report(project, 'tally', '-format=box', '-filter=verdict=skipped'),
    `┌─────────┬───────┐\n│ Verdict │ Tests │\n├─────────┼───────┤\n│ skipped │ ${counts.skipped}     │\n└─────────┴───────┘`,
  );
  assert.match(await report(project), /team-tally +Counts for one team/);
});

test('the shipped types accept that report', async t => {
  const project = new Project(t, { 'tally.ts': TALLY });
  const modules = path.join(repository, 'node_modules');
  const options = ['--noEmit', '--strict', '--module', 'node16', '--typeRoots', path.join(modules, '@types'), '--skipLibCheck'];
  const { code, stdout } = await project.start(process.execPath, [path.join(modules, 'typescript/bin/tsc'), ...options, 'tally.ts']);
  assert.equal(code, 0, stdout);
});

test('the query answers synchronously, with errors, attempts and links', async t => {
  const project = await projectWith(t, {
    'probe.js': `exports.probe = { collect({ items, stateQuery: query, runs, history }) {
      const failed = query.filter(['status=failed', 'quarantined=false'], items.map(item => ({ ...item })));
      const [attempt] = failed[0].attempts;
      return { title: '', headers: [], rows: [], metadata: {
        failed: failed.length, stats: query.getStats(failed).failed, all: query.getItems().length - items.length,
        targeted: query.filterByTarget(failed[0].id).map(item => item.key), key: failed[0].key,
        error: attempt.errors[0].message, steps: attempt.detail().steps.length, trace: failed[0].traceUrl,
        resource: failed[0].originalResource.type, run: runs[0].id, stored: history().length } };
    } };`,
  });
  const { tests, run } = project.results();
  const failed = tests.filter(each => ['failed', 'broken'].includes(each.status) && !each.quarantined);
  const { metadata: got } = JSON.parse(await report(project, 'probe', '-format=json'));
  assert.deepEqual([got.failed, got.stats, got.all, got.targeted], [failed.length, failed.length, 2, [got.key]]);
  assert.equal(got.trace, tests.find(each => each.key === got.key).attempts.at(-1).traceUrl);
  assert.deepEqual([got.resource, got.run, got.stored], ['testcase', run.id, 1]);
  assert.ok(got.error.includes('Error') && got.steps > 0);
});

test('formats get data and templates, and override built-in ones for `report` alone', async t => {
  const project = await projectWith(
    t,
    {
      'md.format.ts': `export default { name: 'md', extension: '.md', render: (data, _, template) => template + ':' + data.title };`,
      'pack.format.mjs': `export default class { name = 'pack'; extension = '.pk'; isBinary = true;
        async render(data, _, template) { return Buffer.concat([template, Buffer.from([255, data.rows.length])]); } }`,
      'report.md': 'usual',
      'report.pack': Buffer.from([0, 200]),
      'mapped.js': `module.exports = { templates: { md: 'layouts/own.md', html: 'layouts/onw.md' }, collect: () => ({ title: 'M', headers: [], rows: [] }) };`,
      'chosen.js': `module.exports = { templates: format => Buffer.from(format), collect: () => ({ title: 'C', headers: [], rows: [] }) };`,
    },
    { 'layouts/own.md': 'own', 'asked.md': 'asked' },
  );
  assert.match(project.read('runform-report/summary.md'), /^# /);
  assert.equal(await report(project, 'raw', '-format=markdown'), 'usual:Raw Data Export');
  assert.equal(await report(project, 'mapped'), 'own:M');
  assert.equal(await report(project, 'mapped', '-template=asked.md'), 'asked:M');
  assert.equal(await report(project, 'chosen'), 'md:C');
  assert.equal(await report(project, 'testrun-summary', '-format=pack'), '');
  assert.deepEqual([...fs.readFileSync(project.path('report.pk'))], [0, 200, 255, 1]);
  assert.match((await project.runform(['report', 'mapped', '-format=html'])).stderr, /mapped\.js.*onw\.md does not exist; did you mean .*own\.md/);
});

test("a faulty plug-in is named with its line, and the run's other reports are written", async t => {
  const on3 = body => `export default {\n  collect() {\n    ${body}\n  },\n};`;
  const faulty = {
    'throws.ts': [on3('return (undefined as any).rows;'), /throws\.ts:3: collect\(\) threw TypeError/],
    'loops.ts': [on3('for (let i = 0; ; i++);'), /loops\.ts:3: collect\(\) did not finish in 5 s/],
    'waits.js': [on3('return new Promise(() => {});'), /waits\.js:2: collect\(\) waits for a promise/],
    'exits.js': [on3('process.exit(0);'), /exits\.js:3: collect\(\) called process\.exit/],
    'shape.js': [on3('return { title: "", headers: [], rows: [[{}]] };'), /shape\.js:2: .*`rows\[0\]\[0\]` must be a string or a number/],
    'syntax.ts': [on3('return {;'), /syntax\.ts:3: the plug-in threw .*Unexpected token/],
    'imports.js': ['\nimport a from "absent";\nexport default a;', /imports\.js:2: the plug-in cannot import absent/],
    'empty.js': ['', /empty\.js:1: the plug-in exports no object with a collect\(\) method/],
  };
  const project = await projectWith(t, { 'tally.ts': TALLY, ...Object.fromEntries(Object.entries(faulty).map(([name, [source]]) => [name, source])) });
  const names = [...Object.keys(faulty).map(name => path.parse(name).name), 'tally'];
  project.write('runform.yml', `pluginTimeout: 5\nreports: [${names}]`);
  const { code, stderr } = await project.runform(['merge', blobs('endform')]);
  assert.equal(code, 1);
  for (const [, expected] of Object.values(faulty)) assert.match(stderr, expected);
  assert.deepEqual(fs.readdirSync(project.path('runform-report')).filter(name => name.endsWith('.md')), ['summary.md', 'team-tally.md']);
});

test('JavaScript plug-ins need nothing but Node', async t => {
  const project = await projectWith(t, {
    'module.mjs': `import { formatReportTable } from '@fromeroc9/testform';
      export default { collect: () => ({ title: typeof formatReportTable, headers: [], rows: [] }) };`,
    'common.js': `exports.report = { collect: () => ({ title: typeof require('runform').formatReportTable, headers: [], rows: [] }) };`,
    'syntax.mjs': '\n\nexport default {;',
  });
  fs.unlinkSync(project.path('node_modules/runform'));
  const alone = project.path(path.basename(binary));
  fs.copyFileSync(binary, alone);
  for (const name of ['module', 'common']) assert.match((await project.start(alone, ['report', name])).stdout, /^# function/);
  assert.match((await project.start(alone, ['report', 'syntax'])).stderr, /syntax\.mjs:3: /);
});
