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
    target?: string | string[];
    filter?: string | string[];
    groupBy?: string;
    secondaryGroupBy?: string;
    fields?: string | string[];
    var?: Record<string, string | number>;
    varFile?: string | string[];
  }

  export type FolderFormat = 'html' | 'md' | 'json' | 'junit' | 'csv' | 'xlsx' | 'docx' | 'pdf' | 'ctrf';

  /** The keys of `runform.yml`, which these override. */
  export interface RunformOptions {
    /** The report folder, relative to the project folder; `{run}` stands for the run's id. Default: `runform-report`. */
    out?: string;
    /** The files to write. Default: html, md, json and junit. */
    format?: FolderFormat | FolderFormat[];
    /** Further reports for the report folder: built-in ones or plug-ins, in any format. */
    reports?: (string | AddedReport)[];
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
    /** Move errors between FAILED and BROKEN; the first that matches decides. */
    rules?: { match: string | RegExp; status: 'failed' | 'broken' }[];
    /** Patterns of further secrets to mask. With a group, only that group is masked. */
    mask?: (string | RegExp)[];
  }
}

export = RunformReporter;
