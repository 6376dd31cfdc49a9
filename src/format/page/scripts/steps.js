// The tree of an attempt's steps, opened at the failure.

import { plain } from './ansi.js';
import { attachmentsInStep } from './attachments.js';
import { fill, fold, h, section } from './dom.js';
import { errorBox } from './errors.js';
import { icon, isFailure } from './marks.js';
import { plural, spellDuration, spellNumber, spellPlace } from './words.js';

const STEPS_AT_ONCE = 300;

/** @param {Detail} detail @param {Status} status @param {import('./attachments.js').Attached[]} attached */
export function stepSection({ steps = [], stepErrors = [], errors = [] }, status, attached) {
  if (!steps.length) return null;
  const childrenOf = Map.groupBy(steps.keys(), index => steps[index].p);
  const span = steps.reduce((end, step) => Math.max(end, step.b + (step.d ?? 0)), 1);
  const errorOf = (/** @type {Step} */ step) => stepErrors[step.e ?? -1];
  const isShownAbove = (/** @type {Step} */ step) => errors.some(error => error.message === errorOf(step)?.message);
  const isFatal = (/** @type {Step} */ step) =>
    isFailure(status) && (isShownAbove(step) || !steps[step.p ?? -1] || step.d === undefined);

  /** The steps that `is` holds for, and all above them. @param {(step: Step) => boolean} is */
  function pathsTo(is) {
    const found = new Set([...steps.keys()].filter(index => is(steps[index])));
    for (const index of found) found.add(steps[index].p ?? index);
    return found;
  }

  const hasStopped = (/** @type {Step} */ step) => step.e !== undefined || step.d === undefined;
  const fatal = pathsTo(step => hasStopped(step) && isFatal(step));
  const atFault = fatal.size || status === 'passed' ? fatal : pathsTo(step => step.e !== undefined);

  /** @param {Step} step */
  function mark(step) {
    if (step.k) return icon('skipped');
    if (step.d === undefined) return icon(isFailure(status) ? status : 'skipped', 'Never ended');
    if (step.e === undefined) return icon('passed');
    const parent = steps[step.p ?? -1];
    return isFatal(step) || (isFailure(status) && parent?.e === step.e)
      ? icon(status)
      : icon('warning', 'Its error was caught');
  }

  /** @param {Step} step */
  function line(step) {
    const share = (/** @type {number} */ time) => `${(100 * time) / span}%`;
    return [
      mark(step),
      h(
        'span',
        { class: `what ${step.c}` },
        plain(step.t),
        step.s && [' ', h('code', {}, plain(step.s))],
        step.a && [' ', h('span', { class: 'badge' }, plural(step.a.length, 'attachment'))],
        step.l && [
          ' ',
          h('small', { title: step.l[0] }, spellPlace({ file: step.l[0].replace(/.*\//, ''), line: step.l[1] })),
        ],
      ),
      h(
        'span',
        { class: 'bar' },
        h('i', {
          class: step.e !== undefined && 'stopped',
          style: `left: ${share(step.b)}; width: ${share(step.d ?? span - step.b)}`,
        }),
      ),
      h('span', { class: 'figure' }, step.d === undefined ? 'no end' : spellDuration(step.d)),
    ];
  }

  /** @param {number | undefined} parent @param {Set<number>} open @param {Set<number>} [only] @returns {HTMLElement} */
  function branch(parent, open, only) {
    const indexes = (childrenOf.get(parent) ?? []).filter(index => only?.has(index) ?? true);
    const item = (/** @type {number} */ index) => {
      const step = steps[index];
      const ownsError = step.e !== undefined && !childrenOf.get(index)?.some(child => steps[child].e === step.e);
      if (!childrenOf.has(index) && !ownsError && !step.a) return h('li', {}, h('div', { class: 'leaf' }, line(step)));
      const content = () => [
        childrenOf.has(index) && branch(index, open, only),
        ownsError &&
          (isShownAbove(step)
            ? h('p', { class: 'raised' }, plain(errorOf(step).message).split('\n')[0])
            : errorBox(errorOf(step))),
        attachmentsInStep(attached.filter((_, at) => step.a?.includes(at))),
      ];
      return h('li', {}, fold(line(step), content, open.has(index)));
    };
    // Of a very long list, the failure is never among what is held back.
    const isHeldBack = (/** @type {number} */ index, /** @type {number} */ place) =>
      place >= STEPS_AT_ONCE && !atFault.has(index);
    const held = indexes.filter(isHeldBack).length;
    const list = h('ol', {}, indexes.filter((index, place) => !isHeldBack(index, place)).map(item));
    const showAll = { type: 'button', click: () => fill(list, indexes.map(item)) };
    if (held)
      list.insertBefore(
        h('li', {}, h('button', showAll, `Show ${spellNumber(held)} more steps`)),
        list.children[STEPS_AT_ONCE] ?? null,
      );
    return list;
  }

  const tree = h('div', { class: 'steps' }, branch(undefined, atFault));
  const filter = h('input', { type: 'search', 'aria-label': 'Filter steps', placeholder: 'Filter steps' });
  const redraw = () => {
    const wanted = filter.value.trim().toLowerCase();
    const only = wanted ? pathsTo(step => `${step.t} ${step.s ?? ''}`.toLowerCase().includes(wanted)) : undefined;
    const open = only ?? (openAll.ariaPressed === 'true' ? new Set(steps.keys()) : atFault);
    fill(tree, only?.size === 0 ? h('p', { class: 'absent' }, 'No step matches') : branch(undefined, open, only));
  };
  const openAll = h('button', { type: 'button', 'aria-pressed': 'false' }, 'Open all');
  openAll.addEventListener('click', () => {
    openAll.ariaPressed = String(openAll.ariaPressed !== 'true');
    redraw();
  });
  filter.addEventListener('input', redraw);
  return section('Steps', h('div', { class: 'tools' }, filter, openAll), tree);
}
