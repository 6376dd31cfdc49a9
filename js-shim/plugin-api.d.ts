// The types of report and format plug-ins. They are Testform's, with what Runform records besides.

/// <reference types="node" />

export type Verdict = 'passed' | 'failed' | 'warning' | 'broken' | 'skipped';

export interface IReport {
  /** The name for `runform report <name>`. */
  readonly name: string;
  /** One line, for the list of reports. */
  readonly description?: string;
  collect(context: ReportContext): ReportData | Promise<ReportData>;
  /** A template for each format: a path from the project folder or from `.testform/reports`, or the bytes. */
  templates?:
    | Record<string, string | Buffer | undefined>
    | ((format: string, context: ReportContext) => string | Buffer | undefined);
  /** Formats of this report alone. They win over all others of the same name. */
  formats?: Record<string, (data: ReportData, context: ReportContext) => Promise<string | Buffer> | string | Buffer>;
}

export interface IReportFormat {
  /** The name for `-format=<name>`. */
  readonly name: string;
  /** With its dot. */
  readonly extension: string;
  /** Without `-out`, binary output goes to `report<extension>` and not to stdout. */
  readonly isBinary?: boolean;
  /** The template is a Buffer for a binary format, and otherwise a string. */
  render(
    data: ReportData,
    context: ReportContext,
    template?: string | Buffer,
  ): Promise<string | Buffer> | string | Buffer;
}

export interface ReportData {
  title: string;
  metrics?: Record<string, string | number>;
  headers: string[];
  rows: (string | number)[][];
  metadata?: Record<string, any>;
  /** Runform names the run and the filters here, unless the report sets it. */
  subtitle?: string;
  /** Shown after the table. */
  sections?: { heading: string; blocks: ReportBlock[] }[];
  /** Given to formats. A serious notice, such as a missing shard, changes what the figures mean. */
  readonly notices?: { serious: boolean; text: string }[];
  /** Given to formats: Endform's report, the CI job. */
  readonly links?: { text: string; url: string }[];
}

export type ReportBlock =
  | { type: 'text' | 'code'; text: string }
  | { type: 'facts'; facts: Record<string, string | number> }
  | { type: 'table'; headers: string[]; rows: (string | number)[][] }
  | {
      type: 'chart';
      title: string;
      kind?: 'bars' | 'columns' | 'line';
      unit?: 'count' | 'percent' | 'millis';
      categories: string[];
      series: { name: string; values: (number | null)[] }[];
    };

export interface ReportContext {
  /** The results that pass the targets and filters. Runs, plans and bugs are here only under a `scope` filter. */
  items: QueryResultItem[];
  stats: ReportStats;
  variables: Record<string, string>;
  groupBy?: string;
  secondaryGroupBy?: string;
  fields?: string[];
  target?: string | string[];
  /** The command's options, under their names in camel case. */
  options: Record<string, any>;
  stateQuery: StateQuery;
  source: 'state';
  /** False if a stored run could not be read. */
  isStateVerified: boolean;
  /** The recorded runs that the report covers. */
  runs: RecordedRun[];
  /** Every stored run, oldest first. */
  history(): RecordedRun[];
}

/** Where `items` is optional, it stands for all of `getItems()`. */
export interface StateQuery {
  readonly isStateVerified: boolean;
  readonly dataSource: 'state';
  /** Does nothing: the query is ready. */
  init(): Promise<void>;
  getResources(): Record<string, any>[];
  /** Every result, run, plan and bug that was loaded, before any filter. */
  getItems(): QueryResultItem[];
  filterByTarget(target?: string | string[], items?: readonly QueryResultItem[]): QueryResultItem[];
  filter(filters: string | string[], items?: readonly QueryResultItem[]): QueryResultItem[];
  /** Without a key, the one group is `all`. */
  group(items: readonly QueryResultItem[], key?: string): Record<string, QueryResultItem[]>;
  getStats(items?: readonly QueryResultItem[]): ReportStats;
}

export interface QueryResultItem {
  id: string;
  type: string;
  canonicalScope: 'testcase' | 'testrun' | 'testplan' | 'bug';
  title: string;
  /** In Testform's terms: a WARNING is `passed`, and a BROKEN test `failed`. */
  status: string;
  /** Absent for the statuses that only Testform has, such as `pending`. */
  verdict?: Verdict;
  labels: string[];
  assignees: string[];
  /** The first assignee. */
  assignee?: string;
  milestone?: string;
  testRunId?: string;
  testPlanId?: string;
  issueNumber?: number;
  remoteId?: string;
  createdAt?: string;
  updatedAt?: string;
  lastApplied?: string;
  tainted?: boolean;
  /** Annotations, `@name:value` tags and Testform's user fields, under names in lower case. */
  custom_fields: Record<string, string>;
  defects: string[];
  requirements: string[];
  file: string;
  quarantined: boolean;
  quarantineRule?: string;
  originalResource: Record<string, any>;

  // Only recorded tests have the rest.
  key?: string;
  line?: number;
  project?: string;
  environment?: string;
  suite?: string;
  /** Why it has its verdict, in one line. */
  reason?: string;
  flaky?: boolean;
  /** Of all attempts, in milliseconds. */
  duration?: number;
  annotations?: { type: string; description?: string }[];
  /** The message of the error that decided the verdict. */
  error?: string;
  cause?: { id: string; title: string };
  traceUrl?: string;
  otelTraceUrl?: string;
  attempts?: RecordedAttempt[];
}

export interface RecordedAttempt {
  retry: number;
  status: Verdict;
  reason: string;
  /** An ISO time. */
  start: string;
  duration: number;
  traceUrl: string | null;
  otelTraceUrl: string | null;
  /** `file` is a name in `.testform/attachments`. */
  attachments: { name: string; contentType: string; file: string | null; size: number }[];
  /** Empty unless the attempt is FAILED or BROKEN. */
  errors: RecordedError[];
  /** Read from the store at each call. */
  detail(): { errors: RecordedError[]; steps: RecordedStep[]; stdout: string; stderr: string };
}

export interface RecordedError {
  message: string;
  stack: string;
  snippet: string | null;
  location: SourceLocation | null;
}

export interface RecordedStep {
  title: string;
  category: 'hook' | 'fixture' | 'action' | 'expect' | 'step' | 'attach' | 'other';
  /** The index of an earlier step. */
  parent: number | null;
  duration: number | null;
  location: SourceLocation | null;
  error: RecordedError | null;
}

export interface SourceLocation {
  file: string;
  line: number;
  column: number;
}

export interface RecordedRun {
  id: string;
  /** The N of `@tr-N`. */
  number: number;
  plan: string | null;
  /** In epoch milliseconds. */
  start: number;
  duration: number;
  status: Verdict;
  counts: Record<Verdict | 'total' | 'quarantined', number>;
  /** What input was missing or damaged. */
  problems: string[];
  notes: string[];
  endformReportUrl: string | null;
  build: { branch: string | null; commit: string | null; ciUrl: string | null; pullRequestUrl: string | null };
}

/** Counts of results. `passed` includes `warning`, and `failed` includes `broken`. */
export interface ReportStats {
  total: number;
  passed: number;
  failed: number;
  skipped: number;
  warning: number;
  broken: number;
  quarantined: number;
  pending: number;
  blocked: number;
  undefined: number;
  ambiguous: number;
  unexecuted: number;
  /** From 0 to 100; null if everything was skipped. */
  passRate: number | null;
  totalRuns: number;
  activeRuns: number;
  closedRuns: number;
  totalPlans: number;
}

/** Draws a table with box characters, for the terminal. */
export function formatReportTable(headers: readonly string[], rows: readonly (readonly unknown[])[]): string;
