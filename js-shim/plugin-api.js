// What plug-ins can import from `runform` or `@fromeroc9/testform`.
'use strict';

const { stripVTControlCharacters } = require('node:util');

const WIDE = /[\p{Emoji_Presentation}\p{Script=Han}\p{Script=Hiragana}\p{Script=Katakana}\p{Script=Hangul}\uff01-\uff60]/u;

/**
 * The terminal columns that a text takes.
 * @param {string} text
 */
function widthOf(text) {
  if (/^[ -~]*$/.test(text)) return text.length;
  const characters = Array.from(new Intl.Segmenter().segment(text), ({ segment }) => segment);
  return characters.length + characters.filter((character) => WIDE.test(character)).length;
}

/**
 * @param {readonly string[]} headers
 * @param {readonly (readonly unknown[])[]} rows
 * @returns {string}
 */
function formatReportTable(headers, rows) {
  const oneLine = (/** @type {unknown} */ cell) => stripVTControlCharacters(String(cell ?? '')).replace(/\p{Cc}+/gu, ' ');
  const [head, ...body] = [headers, ...rows].map((row) => row.map(oneLine));
  /** @type {number[]} */
  const widths = [];
  for (const row of [head, ...body]) {
    row.forEach((cell, column) => (widths[column] = Math.max(widths[column] ?? 0, widthOf(cell))));
  }
  const rule = (/** @type {string} */ [left, middle, right]) =>
    left + widths.map((width) => '─'.repeat(width + 2)).join(middle) + right;
  const line = (/** @type {string[]} */ row) =>
    `│ ${widths.map((width, column) => (row[column] ?? '') + ' '.repeat(width - widthOf(row[column] ?? ''))).join(' │ ')} │`;
  return [rule('┌┬┐'), line(head), rule('├┼┤'), ...body.map(line), rule('└┴┘')].join('\n');
}

exports.formatReportTable = formatReportTable;
