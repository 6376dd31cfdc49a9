// All that happened in one attempt.

import { coloured } from './ansi.js';
import { attachedTo, attachmentSections } from './attachments.js';
import { copyButton, h, outsideLink, section } from './dom.js';
import { errorBox, errorText } from './errors.js';
import { stepSection } from './steps.js';
import { dotted, fullTitle, sourceName, spellTime, whereabouts } from './words.js';

/** @param {Run} run @param {Test} test @param {Attempt} attempt @param {Detail} detail @returns {Child} */
export function attemptPanel(run, test, attempt, detail) {
  const attached = attachedTo(run, attempt, detail);
  const { evidence, files } = attachmentSections(attached);
  const { errors = [], output = [] } = detail;
  const pageSnapshot = attached.find(item => item.name === 'error-context')?.preview;
  const forSharing = () =>
    [fullTitle(test), whereabouts(test), ...errors.map(errorText), pageSnapshot].filter(Boolean).join('\n\n');
  const printed = output.map(({ stderr, text }) =>
    h('span', { class: stderr && 'stderr', title: stderr && 'stderr' }, coloured(text)),
  );
  return [
    circumstances(run, attempt),
    attempt.reason && h('p', {}, attempt.reason),
    !run.hasDetails && h('p', { class: 'note' }, 'The steps and output of this run have been pruned from the store.'),
    errors.length > 0 &&
      section(
        errors.length > 1 ? `${errors.length} errors` : 'Error',
        copyButton('Copy with context', forSharing),
        errors.map(errorBox),
      ),
    evidence,
    stepSection(detail, attempt.status ?? test.status, attached),
    printed.length > 0 && section('Output', null, h('pre', { class: 'output', tabindex: 0 }, printed)),
    files,
  ];
}

/** @param {Run} run @param {Attempt} attempt */
function circumstances(run, { start, source, worker, traceUrl, otelTraceUrl }) {
  const started = `Started ${spellTime(run.start + start, { seconds: true })}`;
  return h(
    'p',
    { class: 'circumstances' },
    h(
      'span',
      { class: 'muted' },
      dotted(
        started,
        run.sources[source] && sourceName(run.sources[source]),
        worker !== undefined && `worker ${worker}`,
      ),
    ),
    traceUrl && outsideLink(traceUrl, 'Endform trace'),
    otelTraceUrl && outsideLink(otelTraceUrl, 'OpenTelemetry trace'),
  );
}
