// Every command at two sizes, to find the slow corner: ten times the input may cost twelve times the time.

import fs from 'node:fs';
import path from 'node:path';
import { binary, blobs, freshFolder, measure, repeat, spell, table } from './support.mjs';

const SIZES = [10_000, 100_000];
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
  'report results -template=template.md',
  'report testcase-summary -state=.testform/results/testform.state',
  'report own',
];

const projects = SIZES.map(tests => {
  const project = freshFolder();
  fs.mkdirSync(path.join(project, '.testform/reports'), { recursive: true });
  fs.writeFileSync(path.join(project, '.testform/reports/own.js'), PLUG_IN);
  fs.writeFileSync(path.join(project, 'template.md'), '# ${title}\n\n${table}\n');
  const merge = measure([binary, 'merge', blobs({ tests, shards: tests > 10_000 ? 32 : 8 })], project);
  return { project, merge };
});

const row = table('Every command', ['runform', ...SIZES.map(size => `${size.toLocaleString('en')} tests`), 'Growth']);
const compare = (name, [small, large]) => row(`\`${name}\``, spell(small), spell(large), (large.seconds / small.seconds).toFixed(1));
compare('merge', projects.map(({ merge }) => merge));
for (const command of COMMANDS) {
  compare(command, projects.map(({ project }, size) => repeat(size ? 1 : 3, () => measure([binary, ...command.split(' ')], project, { codes: [0, 4] }))));
}
const junit = ({ project }) => measure([binary, 'merge', path.join(project, 'runform-report/junit.xml')], freshFolder());
compare('merge junit.xml', projects.map(junit));
const pushed = projects.map(({ project }) => ({ project, remote: ['--remote', freshFolder()] }));
compare('runs push', pushed.map(({ project, remote }) => measure([binary, 'runs', 'push', ...remote], project)));
compare('runs pull', pushed.map(({ remote }) => measure([binary, 'runs', 'pull', ...remote], freshFolder())));
