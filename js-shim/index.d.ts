import type { Reporter } from '@playwright/test/reporter';
import * as plugins from './plugin-api';

/** The Playwright reporter: `reporter: [['list'], ['runform', { plan: 'smoke' }]]`. */
declare class RunformReporter {
  constructor(options?: RunformReporter.RunformOptions);
}
interface RunformReporter extends Reporter {}

declare namespace RunformReporter {
  export import IReport = plugins.IReport;
  export import IReportFormat = plugins.IReportFormat;
  export import QueryResultItem = plugins.QueryResultItem;
  export import RecordedAttempt = plugins.RecordedAttempt;
  export import RecordedError = plugins.RecordedError;
  export import RecordedRun = plugins.RecordedRun;
  export import RecordedStep = plugins.RecordedStep;
  export import ReportBlock = plugins.ReportBlock;
  export import ReportContext = plugins.ReportContext;
  export import ReportData = plugins.ReportData;
  export import ReportStats = plugins.ReportStats;
  export import SourceLocation = plugins.SourceLocation;
  export import StateQuery = plugins.StateQuery;
  export import Verdict = plugins.Verdict;
  export import formatReportTable = plugins.formatReportTable;

  /** The flags of `runform report`. `out` is relative to the report folder, other paths to the project folder. */
  export interface AddedReport {
    report: string;
    format?: string | string[];
    out?: string;
    template?: string;
    state?: string;
    target?: string | string[];
    filter?: string | string[];
    groupBy?: string;
    secondaryGroupBy?: string;
    fields?: string | string[];
    var?: Record<string, string | number>;
    varFile?: string | string[];
    from?: string;
    to?: string;
    branch?: string;
    exclude?: string | string[];
  }

  /** A number of runs, an age such as `'14d'`, or `'all'`. */
  export type Reach = number | string;

  export type FolderFormat = 'html' | 'md' | 'json' | 'junit' | 'csv' | 'xlsx' | 'docx' | 'pdf' | 'ctrf';

  /** The keys of `runform.yml`, which these override. `gate` is not among them: the reporter never fails a job. */
  export interface RunformOptions {
    /** The report folder, relative to the project folder; `{run}` stands for the run's id. Default: `runform-report`. */
    out?: string;
    /** The files to write. Default: html, md, json and junit. */
    format?: FolderFormat | FolderFormat[];
    /** Further reports for the report folder: built-in ones or plug-ins, in any format. */
    reports?: string | AddedReport | (string | AddedReport)[];
    /** Embeds screenshots in `index.html`, so that it can be sent alone. Default: false. */
    singleFile?: boolean;
    /** The Chromium, Chrome or Edge that prints PDF. Default: Playwright's, or one on `PATH`. */
    browser?: string;
    /** The seconds that one call of a plug-in may take. Default: 30. */
    pluginTimeout?: number;
    /** Which tests get an execution report. It overrules `utils/reporting.json`, but not a plan's file. Default: `always`. */
    createReport?: 'always' | 'failures' | 'never';
    /** Keeps a separate history, such as `smoke` or `nightly`. */
    plan?: string;
    /** Tells these tests from those of other suites that share the store. */
    suite?: string;
    /** Under `merge-reports`, takes a later blob of the same tests as further attempts. */
    rerun?: boolean;
    /** The branch, commit or run to compare with, or `previous`. Default: the target or default branch. */
    baseline?: string;
    /** The repository's default branch, where neither the CI nor git tells it. */
    defaultBranch?: string;
    /** How far back flakiness, durations and trends look. Default: 100. */
    window?: Reach;
    /** What the store keeps after each run; `size` is such as `'2GB'`. Default: everything. */
    keep?: Reach | { runs?: Reach; detail?: Reach; attachments?: Reach; size?: string };
    /** The address of a `runform serve` to stream the results to. Its token is read from `RUNFORM_TOKEN`. */
    server?: string;
    /** What the shards that the server is to join have in common. Default: the CI's run. */
    runId?: string | number;
    /** Move errors between FAILED and BROKEN; the first that matches decides. */
    rules?: { match: string | RegExp; status: 'failed' | 'broken' }[];
    /** Patterns of further secrets to mask. With a group, only that group is masked. */
    mask?: string | RegExp | (string | RegExp)[];
    /** The shared history: `s3://bucket/prefix`, `gs://…`, `az://…` or a folder. */
    remote?: string;
    /** Lets `remote` ask the machine's metadata service for credentials. Default: false. */
    instanceCredentials?: boolean;
    /** What a run hands to GitHub Actions. Default: the job summary and annotations, but no pull-request comment. */
    github?: { summary?: boolean; annotations?: boolean; comment?: boolean };
    webhooks?: Webhook | Webhook[];
  }

  export interface Webhook {
    type: 'slack' | 'teams' | 'json';
    /** The name of the environment variable that holds the address. */
    urlEnv: string;
    /** Default: `failure`. */
    when?: 'always' | 'failure' | 'new-failure';
  }
}

export = RunformReporter;
