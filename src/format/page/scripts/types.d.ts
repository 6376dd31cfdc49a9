// The page's data, as `../data.rs` and `src/model/detail.rs` write it.

type Status = 'passed' | 'failed' | 'warning' | 'broken' | 'skipped';
type Change = 'new-failure' | 'still-failing' | 'fixed' | 'new';

interface Run {
  start: number;
  tests: number;
  testsPerBlock: number;
  hasDetails: boolean;
  singleFile: boolean;
  baseline: string | null;
  sources: Source[];
  causes: Cause[];
  trend: { start: number; branch: string | null; commit: string | null }[];
}

interface Source {
  name: string;
  shard?: { current: number; total: number };
  environment?: string;
  suite?: string;
  testFolder?: string;
}

interface Cause {
  id: string;
  title: string;
  count: number;
  firstSeen: number;
}

interface Test {
  key: string;
  title: string;
  groups?: string[];
  file: string;
  line: number;
  project: string;
  environment?: string;
  suite?: string;
  repeat?: number;
  tags?: string[];
  annotations?: Annotation[];
  status: Status;
  reason: string;
  flaky?: boolean;
  quarantine?: string;
  cause?: string;
  change?: Change;
  flakiness?: [flakyRuns: number, executedRuns: number];
  past: string;
  deciding?: number;
  attempts: Attempt[];
  /** The file of its execution report. */
  report?: string;
  /** Added on loading: its place in the run, and the time of all its attempts. */
  index: number;
  duration: number;
  /** Added by the first search. */
  searchText?: string;
}

interface Attempt {
  /** Since the run began. */
  start: number;
  duration: number;
  /** Absent where it is the test's, as `reason` is. */
  status?: Status;
  reason?: string;
  ending?: 'failed' | 'timedOut' | 'skipped' | 'interrupted';
  source: number;
  worker?: number;
  message?: string;
  traceUrl?: string;
  otelTraceUrl?: string;
  attachments?: Attachment[];
  detail: [batch: number, line: number];
}

interface Attachment {
  name: string;
  contentType: string;
  size: number;
  /** `null` if it is absent. */
  file: string | null;
  media?: 'image' | 'video';
}

interface Annotation {
  type: string;
  description?: string;
}

interface Detail {
  errors?: TestError[];
  steps?: Step[];
  stepErrors?: TestError[];
  output?: { stderr?: boolean; text: string }[];
  previews?: Record<number, string>;
}

interface Step {
  /** Title. */
  t: string;
  /** Subtitle. */
  s?: string;
  /** Category. */
  c: string;
  /** Location. */
  l?: [file: string, line: number, column: number];
  /** The parent's index. */
  p?: number;
  /** Beginning, since the attempt's. */
  b: number;
  /** Duration; absent if it never ended. */
  d?: number;
  /** An index into `stepErrors`. */
  e?: number;
  /** Skipped. */
  k?: boolean;
  /** Indexes into the attempt's attachments. */
  a?: number[];
}

interface Place {
  file: string;
  line: number;
}

interface TestError {
  message: string;
  stack?: string;
  location?: Place;
  snippet?: string;
  cause?: TestError;
}

/** A run with its tests. */
interface RunReport {
  run: Run;
  tests: Test[];
  causes: Map<string, Cause>;
}

/** What the address says: `#tests?q=…`, `#test/KEY?attempt=2`, `#timeline`. */
interface Route {
  view: string;
  key: string;
  params: Record<string, string>;
}

/** What fills the page below the navigation. */
interface View {
  element: HTMLElement;
  /** Called once it is in the page, and whenever the address changes within it. */
  update(route: Route): void | Promise<void>;
  /** Whether it used the key. */
  onKey?(key: string): boolean;
}

type Child = Node | string | number | false | null | undefined | Child[];
