// An attempt's attachments: comparisons, screenshots, videos, traces and other files.

import { coloured } from './ansi.js';
import { blockText } from './blocks.js';
import { commandLine, showTraceCommand } from './commands.js';
import { comparison } from './comparison.js';
import { copyButton, fold, h, outsideLink, section } from './dom.js';
import { dotted, spellSize } from './words.js';

/** @typedef {Attachment & { url?: string, preview?: string, isAway: boolean }} Attached `isAway`: a single file lacks it. */

const SHORT_PREVIEW = 600;

/** @param {Run} run @param {Attempt} attempt @param {Detail} detail @returns {Attached[]} */
export function attachedTo(run, attempt, detail) {
  return (attempt.attachments ?? []).map((attachment, index) => {
    const { file, media } = attachment;
    const embedded = file && media === 'image' && blockText(file);
    const type = `image/${file?.split('.').pop()?.replace('jpg', 'jpeg')}`;
    const url = embedded ? `data:${type};base64,${embedded}` : file ? `attachments/${file}` : undefined;
    return { ...attachment, url, preview: detail.previews?.[index], isAway: run.singleFile && !embedded };
  });
}

/** @param {Attachment} attachment */
export function isTrace({ name, contentType, file }) {
  return name === 'trace' && contentType === 'application/zip' && file !== null;
}

/** What shows the failure goes before the steps, and the rest after them. @param {Attached[]} attached */
export function attachmentSections(attached) {
  const left = new Set(attached);
  /** @param {(item: Attached) => boolean} is */
  const take = is => [...left].filter(item => item.url && !item.isAway && is(item) && left.delete(item));
  const compared = comparisonSections(left);
  const [images, videos] = [take(item => item.media === 'image'), take(item => item.media === 'video')];
  const media = [...images, ...videos].map(mediaFigure);
  const mediaHeading = !videos.length ? 'Screenshots' : images.length ? 'Screenshots and video' : 'Video';
  const traces = take(isTrace).map(traceRow);
  return {
    evidence: [
      compared,
      traces.length > 0 && section('Trace', null, traces),
      media.length > 0 && section(mediaHeading, null, h('div', { class: 'gallery' }, media)),
    ],
    files: left.size > 0 && section('Attachments', null, h('div', { class: 'files' }, [...left].map(fileRow))),
  };
}

/** @param {Attached[]} items */
export function attachmentsInStep(items) {
  const { media, files } = Object.groupBy(items, item => (item.media && !item.isAway ? 'media' : 'files'));
  return [
    media && h('div', { class: 'gallery' }, media.map(mediaFigure)),
    files && h('div', { class: 'files' }, files.map(fileRow)),
  ];
}

/** Takes the images that it shows out of `left`. @param {Set<Attached>} left */
function comparisonSections(left) {
  const images = [...left].filter(item => item.media === 'image');
  return images.map(actual => {
    const [, stem, extension = ''] = /^(.*)-actual(\.\w+)?$/.exec(actual.name) ?? [];
    const partner = (/** @type {string} */ role) =>
      images.find(item => left.has(item) && item.name === `${stem}-${role}${extension}`);
    const [expected, diff] = [partner('expected'), partner('diff')];
    if (stem === undefined || !expected?.url || !actual.url) return null;
    const shown = diff ? [expected, actual, diff] : [expected, actual];
    shown.forEach(item => left.delete(item));
    const links = h(
      'p',
      { class: 'links' },
      shown.map(item => fileLink(item, item.name)),
    );
    const name = stem + extension;
    return section(
      `Comparison: ${name}`,
      links,
      comparison(name, { expected: expected.url, actual: actual.url, diff: diff?.url }),
    );
  });
}

/** @param {Attached} item @returns {HTMLElement} */
function mediaFigure(item) {
  const caption = h('figcaption', {}, fileLink(item, item.name), ` · ${spellSize(item.size)}`);
  /** @param {{ target: Element }} event */
  const error = ({ target }) =>
    (target.closest('button') ?? target).replaceWith(
      h('p', { class: 'absent' }, `Cannot show ${item.url}. Keep the page in its report folder.`),
    );
  const shown =
    item.media === 'video'
      ? h('video', { src: item.url, controls: true, preload: 'metadata', 'aria-label': item.name, error })
      : h(
          'button',
          { type: 'button', title: 'Enlarge or shrink', click: () => figure.classList.toggle('large') },
          h('img', { src: item.url, alt: item.name, error }),
        );
  /** @type {HTMLElement} */
  const figure = h('figure', { class: 'media' }, shown, caption);
  return figure;
}

/** @param {Attached} item */
function traceRow({ url = '', size }) {
  const download = h('a', { class: 'button', href: url, download: 'trace.zip' }, `Download (${spellSize(size)})`);
  const viewer = traceViewerAddress();
  if (viewer) {
    const open = outsideLink(`${viewer}?trace=${encodeURIComponent(new URL(url, location.href).href)}`, 'Open trace');
    open.className = 'button primary';
    return h('div', { class: 'trace' }, open, download);
  }
  const hint = h('p', { class: 'muted' }, 'Under ', h('code', {}, 'npx runform open'), ' traces open with one click.');
  return h('div', { class: 'trace' }, download, commandLine(showTraceCommand(url)), hint);
}

/** Runform's server names its viewer in a header of the page, so that the page need not probe for one. */
function traceViewerAddress() {
  const [page] = /** @type {PerformanceNavigationTiming[]} */ (performance.getEntriesByType('navigation'));
  const path = page?.serverTiming?.find(entry => entry.name === 'trace-viewer')?.description;
  return path && new URL(path, location.href).origin === location.origin ? path : undefined;
}

/** @param {Attached} item */
function fileRow(item) {
  const { name, preview, url, isAway } = item;
  const facts = h('span', { class: 'muted' }, dotted(item.contentType, item.size > 0 && spellSize(item.size)));
  const link = url ? fileLink(item, isAway ? 'In the report folder' : 'Open') : h('span', { class: 'badge' }, 'absent');
  if (!preview) return h('p', {}, h('b', {}, name), facts, link);
  const content = () => [
    h('pre', {}, coloured(preview)),
    h(
      'p',
      { class: 'links' },
      copyButton('Copy', () => preview),
      link,
    ),
  ];
  return fold([h('b', {}, name), facts], content, preview.length <= SHORT_PREVIEW);
}

/** @param {Attached} item @param {string} label */
function fileLink({ url = '', name }, label) {
  // Browsers refuse to open a `data:` address, and cannot show these files.
  return /^data:|\.(zip|dat|xlsx|docx|csv)$/.test(url)
    ? h('a', { href: url, download: name }, label)
    : outsideLink(url, label);
}
