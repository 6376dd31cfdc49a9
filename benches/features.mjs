// Every command at two sizes, to find the slow corner: ten times the input may cost twelve times the time.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import fs from 'node:fs';
import path from 'node:path';
import { Document, Packer, Paragraph } from 'docx';
import Excel from 'exceljs';
import { binary, blobs, freshFolder, linkBlobs, measure, peakMegabytes, playwright, repeat, spell, table } from './support.mjs';

const REPORTS = `results summary testcase-summary testrun-summary testrun-detailed testplan-summary defects traceability coverage
  bidimensional manual-vs-automated planned-vs-unplanned test-case-activity raw failures changes flaky slowest trend test-history
  quarantine management`.split(/\s+/);
const FORMATS = ['json', 'csv', 'html', 'xlsx', 'docx', 'junit', 'ctrf'];
const PLUG_IN = `export default { name: 'own', collect: context => ({
  title: 'Own', headers: ['Test', 'Status'], rows: context.items.map(item => [item.title, item.status]) }) };`;

const COMMANDS = [
  'render --out again',
  'gate',
  'runs list',
  'explain --failures',
  ...REPORTS.map(report => `report ${report}`),
  ...FORMATS.map(format => `report results -format=${format} -out=out`),
  ...['md', 'xlsx', 'docx'].map(format => `report results -format=${format} -template=template.${format} -out=out`),
  'report testcase-summary -state=.testform/results/testform.state',
  'report own',
];

const input = tests => blobs({ tests, shards: tests > 10_000 ? 32 : 8 });
const runform = (args, project) => measure([binary, ...args], project, { codes: [0, 4] });

async function projectOf(tests) {
  const project = freshFolder();
  const write = (name, content) => fs.writeFileSync(path.join(project, name), content);
  fs.mkdirSync(path.join(project, '.testform/reports'), { recursive: true });
  write('.testform/reports/own.js', PLUG_IN);
  const lines = ['${title}', '${table}'];
  const workbook = new Excel.Workbook();
  workbook.addWorksheet('Tests').addRows(lines.map(line => [line]));
  write('template.md', lines.join('\n\n'));
  write('template.xlsx', await workbook.xlsx.writeBuffer());
  write('template.docx', await Packer.toBuffer(new Document({ sections: [{ children: lines.map(line => new Paragraph(line)) }] })));
  runform(['merge', input(tests)], project);
  return { tests, project };
}

/** Until the reports of blobs that are there already are written. */
async function watch({ tests }) {
  const began = performance.now();
  const watching = spawn(binary, ['watch', input(tests)], { cwd: freshFolder(), stdio: ['ignore', 'ignore', 'pipe'] });
  for (let said = ''; !said.includes('Report:'); ) said += await once(watching.stderr, 'data');
  const measured = { seconds: (performance.now() - began) / 1000, megabytes: peakMegabytes(watching.pid) };
  watching.kill('SIGINT');
  await once(watching, 'exit');
  return measured;
}

function mergeJsonReport({ tests }) {
  const project = freshFolder();
  const env = { PLAYWRIGHT_JSON_OUTPUT_FILE: 'results.json' };
  measure([...playwright, 'merge-reports', '--reporter=json', linkBlobs(input(tests), project)], project, { env });
  return repeat(3, () => runform(['merge', path.join(project, 'results.json')], freshFolder()));
}

/** Prints the head of a table, and returns a function that times something in each project and prints a row. */
function comparison(title, projects) {
  const row = table(title, ['runform', ...projects.map(({ tests }) => `${tests.toLocaleString('en')} tests`), 'Growth']);
  return async (name, time) => {
    const [small, large] = [await time(projects[0]), await time(projects[1])];
    row(`\`${name}\``, spell(small), spell(large), (large.seconds / small.seconds).toFixed(1));
  };
}

const thrice = time => project => repeat(3, () => time(project));
const inProject = command => thrice(({ project }) => runform(command.split(' '), project));
const [small, usual, large] = [await projectOf(1000), await projectOf(10_000), await projectOf(100_000)];

const compare = comparison('Every command', [usual, large]);
for (const command of COMMANDS) await compare(command, inProject(command));
await compare('merge junit.xml', thrice(({ project }) => runform(['merge', path.join(project, 'runform-report/junit.xml')], freshFolder())));
await compare('runs push', thrice(each => runform(['runs', 'push', '--remote', (each.remote = freshFolder())], each.project)));
await compare('runs pull', thrice(({ remote }) => runform(['runs', 'pull', '--remote', remote], freshFolder())));
await compare('watch', watch);

const compareSmaller = comparison('Commands that need Chromium or an input from Playwright', [small, usual]);
await compareSmaller('merge results.json', mergeJsonReport);
for (const command of ['report summary -format=pdf', 'report management -format=pdf']) await compareSmaller(command, inProject(command));
