// Commands to copy into a shell.

import { copyButton, h } from './dom.js';

/** @param {string} command */
export function commandLine(command) {
  return h(
    'div',
    { class: 'command' },
    h(
      'code',
      {},
      command.split(/( )(?=-)/).map(part => (part === ' ' ? part : h('span', {}, part))),
    ),
    copyButton('Copy', () => command),
  );
}

/** @param {RunReport} report @param {Test} test */
export function rerunCommand({ run, tests }, test) {
  const source = run.sources[test.attempts[0]?.source] ?? run.sources.find(source => source.suite === test.suite);
  // Playwright searches each file's whole path for this pattern, so a way up and out would match nothing.
  const path = [source?.testFolder, test.file]
    .filter(Boolean)
    .join('/')
    .replace(/^(.*\/)?\.\.?\//, '');
  const sharesLine = tests.some(
    other => other.line === test.line && other.file === test.file && other.title !== test.title,
  );
  const words = [
    quoted(literalPattern(path).replace(/^-/, '[-]') + (test.line ? `:${test.line}` : '')),
    test.project && `--project=${quoted(test.project)}`,
    sharesLine && `--grep=${quoted(` ${literalPattern(test.title)}( @|$)`)}`,
  ];
  return ['npx playwright test', ...words].filter(Boolean).join(' ');
}

/** @param {string} url Relative to the page. */
export function showTraceCommand(url) {
  const { protocol, href, host, pathname } = new URL(url, location.href);
  const path = `${host && `//${host}`}${decodeURIComponent(pathname).replace(/^\/(?=[a-z]:\/)/i, '')}`;
  return `npx playwright show-trace ${quoted(protocol === 'file:' ? path : href)}`;
}

/** A dot may stay as it is: it matches itself too, and the command reads better. @param {string} text */
function literalPattern(text) {
  return text.replace(/[\\^$*+?()[\]{}|]/g, '\\$&').replace(/\p{Cc}/gu, '.');
}

/** @param {string} word */
function quoted(word) {
  return /^[\w./:+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}
