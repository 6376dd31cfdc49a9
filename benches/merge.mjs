// `runform merge` against `playwright merge-reports` on the same blobs. Usage: node benches/merge.mjs [part of a case's name]

import { binary, blobs, freshFolder, linkBlobs, measure, playwright, repeat, spell, table } from './support.mjs';

const CASES = {
  '50 tests': { tests: 50, shards: 2 },
  '10,000 tests in 8 shards': { tests: 10_000, shards: 8 },
  '10,000 tests in one blob': { tests: 10_000, shards: 1 },
  '2,000 tests from Endform': { tests: 2000, endform: true },
  '100,000 tests in 32 shards': { tests: 100_000, shards: 32 },
  '5,000 tests, all failing differently': { tests: 5000, strain: 'failing', seed: 7 },
  '2,000 tests with steps 100 deep': { tests: 2000, strain: 'deep', seed: 7 },
  '2,000 tests that print 200 MB': { tests: 2000, strain: 'noisy', seed: 7 },
  '200 tests with 2 GB of traces to mask': { tests: 200, strain: 'traces', seed: 7 },
  '200 tests with 600 MB inline in one blob': { tests: 200, shards: 1, strain: 'inline', seed: 7 },
};
const REPORT_FILES = { PLAYWRIGHT_JSON_OUTPUT_FILE: 'results.json', PLAYWRIGHT_JUNIT_OUTPUT_FILE: 'junit.xml', PLAYWRIGHT_HTML_OPEN: 'never' };

const row = table('merge', ['Input', 'Playwright', 'Runform', 'Times faster', 'Share of the memory']);
for (const [name, options] of Object.entries(CASES).filter(([name]) => name.includes(process.argv[2] ?? ''))) {
  const input = blobs(options);
  const ours = repeat(5, () => measure([binary, 'merge', input], freshFolder()));
  const theirs = repeat(options.strain || options.tests > 10_000 ? 1 : 3, () => {
    const project = freshFolder();
    return measure([...playwright, 'merge-reports', '--reporter=html,json,junit', linkBlobs(input, project)], project, { env: REPORT_FILES, codes: [0, 1] });
  });
  const ratios = [(theirs.seconds / ours.seconds).toFixed(1), `1/${(theirs.megabytes / ours.megabytes).toFixed(1)}`];
  row(name, `${theirs.status ? 'fails after ' : ''}${spell(theirs)}`, spell(ours), ...(theirs.status ? ['', ''] : ratios));
}

if (!process.argv[2]) {
  const [first, second] = [blobs({ tests: 10_000, shards: 8 }), blobs({ tests: 10_000, shards: 8, run: 2 })];
  const after = out => {
    const project = freshFolder();
    measure([binary, 'merge', first], project);
    return measure([binary, 'merge', second, '--out', out], project);
  };
  const [fresh, over] = ['another-folder', 'runform-report'].map(out => repeat(5, () => after(out)));
  const overRow = table('Over an earlier folder', ['Input', 'Fresh folder', 'Earlier folder', 'Ratio']);
  overRow('10,000 tests', spell(fresh), spell(over), (over.seconds / fresh.seconds).toFixed(2));
}
