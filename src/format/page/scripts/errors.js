// An error: its message and diff in colour, the source around it, its stack and its causes.

import { coloured, plain } from './ansi.js';
import { fold, h } from './dom.js';
import { plural, spellPlace } from './words.js';

const SHORT_LOG_LINES = 6;

/** @param {TestError} error @returns {HTMLElement} */
export function errorBox({ message, snippet, location, stack, cause }) {
  const logAt = message.search(/\nCall log:\n/);
  const log = logAt < 0 ? '' : message.slice(logAt + '\nCall log:\n'.length).trimEnd();
  const logLines = plain(log).trimEnd().split('\n').length;
  return h(
    'div',
    { class: 'error' },
    h('pre', {}, withDiff((logAt < 0 ? message : message.slice(0, logAt)).trimEnd())),
    log &&
      fold(`Call log, ${plural(logLines, 'line')}`, () => h('pre', {}, coloured(log)), logLines <= SHORT_LOG_LINES),
    snippet &&
      h(
        'div',
        { class: 'excerpt' },
        location && h('p', {}, spellPlace(location)),
        h('pre', { tabindex: 0 }, snippet.split('\n').map(sourceLine)),
      ),
    stack && fold('Stack', () => h('pre', {}, coloured(stack)), !snippet),
    cause && h('div', { class: 'cause' }, h('p', {}, 'Caused by'), errorBox(cause)),
  );
}

/** @param {TestError} error @returns {string} */
export function errorText({ message, snippet, stack, cause }) {
  return plain(
    [message.trimEnd(), snippet, stack, cause && `Caused by: ${errorText(cause)}`].filter(Boolean).join('\n\n'),
  );
}

/** @param {string} line */
function sourceLine(line) {
  return h('span', { class: plain(line).startsWith('>') ? 'line at-fault' : 'line' }, coloured(line), '\n');
}

/** Colours a comparison that was recorded without colours. @param {string} message */
function withDiff(message) {
  if (plain(message) !== message) return coloured(message);
  const hasDiff = /^- Expected/m.test(message);
  return message.split(/(?<=\n)/).map(line => {
    const isExpected = /^Expected[\w ]*:/.test(line) || (hasDiff && line.startsWith('- '));
    const isReceived = /^Received[\w ]*:/.test(line) || (hasDiff && line.startsWith('+ '));
    return isExpected || isReceived ? h('span', { class: isExpected ? 'ansi-green' : 'ansi-red' }, line) : line;
  });
}
