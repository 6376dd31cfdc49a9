import type { Reporter } from '@playwright/test/reporter';

/** The Playwright reporter: `reporter: [['list'], ['runform', { plan: 'smoke' }]]`. */
declare class RunformReporter {
  constructor(options?: RunformReporter.RunformOptions);
}
interface RunformReporter extends Reporter {}

declare namespace RunformReporter {
  type FolderFormat = 'html' | 'md' | 'json' | 'junit' | 'csv' | 'xlsx' | 'docx' | 'pdf' | 'ctrf';

  /** The keys of `runform.yml`, which these override. */
  interface RunformOptions {
    /** The report folder, relative to the project folder; `{run}` stands for the run's id. Default: `runform-report`. */
    out?: string;
    /** The files to write. Default: html, md, json and junit. */
    format?: FolderFormat | FolderFormat[];
    /** Keeps a separate history, such as `smoke` or `nightly`. */
    plan?: string;
    /** Tells these tests from those of other suites that share the store. */
    suite?: string;
    /** Under `merge-reports`, takes a later blob of the same tests as further attempts. */
    rerun?: boolean;
    /** Move errors between FAILED and BROKEN; the first that matches decides. */
    rules?: { match: string | RegExp; status: 'failed' | 'broken' }[];
    /** Patterns of further secrets to mask. With a group, only that group is masked. */
    mask?: (string | RegExp)[];
  }
}

export = RunformReporter;
