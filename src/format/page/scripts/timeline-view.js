// The timeline: which attempt ran when, and where.

import { fill, h } from './dom.js';
import { searchBox } from './filters.js';
import { laneChart } from './lane-chart.js';
import { machinesOf } from './lanes.js';
import { STATUSES, icon, statusWord } from './marks.js';
import { matching, parseQuery } from './query.js';
import { address, navigate, setParams, testAddress } from './route.js';
import { dotted, fullTitle, plural, spellDuration, whereabouts } from './words.js';

const TICK_STEPS = [1, 2, 5, 10, 20, 50, 100, 200, 500].concat(
  [1, 2, 5, 10, 15, 30, 60, 120, 300, 600, 900, 1800].map(seconds => seconds * 1000),
);
const HOUR = 3_600_000;
const LEAST_DRAG = 6;

/** @param {RunReport} report @returns {View} */
export function timelineView(report) {
  const machines = machinesOf(report);
  if (!machines.length)
    return { element: h('h1', { class: 'absent' }, 'No test ran, so there is no timeline.'), update() {} };
  const end = machines
    .flatMap(machine => machine.lanes)
    .reduce((end, lane) => Math.max(end, lane.spans.at(-1)?.end ?? 0), 1);
  /** @type {import('./lane-chart.js').Sight} */
  let sight = { from: 0, to: end, matches: undefined };
  const charts = machines.map(laneChart);
  const [search, axis] = [searchBox(), h('div', { class: 'axis', 'aria-hidden': 'true' })];
  const [tip, band] = [h('div', { class: 'tip', hidden: true }), h('div', { class: 'band', hidden: true })];
  const whole = h('button', { type: 'button', click: () => setParams({ from: '', to: '' }) }, 'Whole run');

  /** @param {number} from @param {number} to */
  function look(from, to) {
    const length = Math.min(Math.max(to - from, 10), end);
    const start = Math.max(0, Math.min(from, end - length));
    setParams(
      length < end ? { from: String(Math.floor(start)), to: String(Math.ceil(start + length)) } : { from: '', to: '' },
    );
  }

  /** Moves each edge by a share of what is in sight. @param {string} label @param {string} sign @param {number} left @param {number} right */
  const mover = (label, sign, left, right) => {
    const click = () => look(sight.from + left * (sight.to - sight.from), sight.to + right * (sight.to - sight.from));
    return h('button', { type: 'button', 'aria-label': label, title: label, click }, sign);
  };

  for (const chart of charts) {
    const { canvas } = chart;
    /** @type {number | undefined} */
    let pressedAt;
    const timeAt = (/** @type {number} */ x) =>
      sight.from + ((x - canvas.getBoundingClientRect().left) / canvas.clientWidth) * (sight.to - sight.from);
    canvas.addEventListener('pointerdown', event => {
      if (event.button !== 0) return;
      pressedAt = event.clientX;
      canvas.setPointerCapture(event.pointerId);
    });
    canvas.addEventListener('pointermove', event => {
      const span = pressedAt === undefined ? chart.spanAt(event, sight) : undefined;
      canvas.style.cursor = span ? 'pointer' : '';
      showTip(tip, span, event);
      if (pressedAt === undefined) return;
      band.hidden = false;
      band.style.cssText = `left: ${Math.min(pressedAt, event.clientX)}px; width: ${Math.abs(event.clientX - pressedAt)}px`;
    });
    canvas.addEventListener('pointerup', event => {
      if (pressedAt === undefined) return;
      const [left, right] = [Math.min(pressedAt, event.clientX), Math.max(pressedAt, event.clientX)];
      const span = chart.spanAt(event, sight);
      if (right - left >= LEAST_DRAG) look(timeAt(left), timeAt(right));
      else if (span)
        navigate(testAddress(span.test, { attempt: String(span.test.attempts.indexOf(span.attempt) + 1) }));
    });
    canvas.addEventListener('lostpointercapture', () => ([pressedAt, band.hidden] = [undefined, true]));
    canvas.addEventListener('pointerleave', () => (tip.hidden = true));
  }

  function draw() {
    if (!axis.isConnected) return;
    fill(axis, ticks(sight.from, sight.to, axis.clientWidth));
    charts.forEach(chart => chart.draw(sight));
  }

  addEventListener('resize', draw);
  addEventListener('themechange', draw);
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', draw);

  return {
    element: h(
      'div',
      { class: 'timeline' },
      h('h1', { class: 'unseen' }, 'Timeline'),
      h(
        'div',
        { class: 'toolbar' },
        search,
        mover('Earlier', '←', -0.5, -0.5),
        mover('Later', '→', 0.5, 0.5),
        mover('Zoom out', '−', -0.5, 0.5),
        mover('Zoom in', '+', 0.25, -0.25),
        whole,
      ),
      h(
        'p',
        { class: 'legend' },
        STATUSES.map(statusWord),
        h(
          'span',
          { class: 'muted' },
          'Drag to zoom, click to open. ',
          h('a', { href: address('tests', { sort: 'slowest' }) }, 'Slowest tests'),
        ),
      ),
      axis,
      machines.map((machine, index) =>
        h(
          'section',
          {},
          h('header', {}, h('h2', {}, machine.name), h('p', { class: 'muted' }, workload(machine))),
          charts[index].element,
        ),
      ),
      tip,
      band,
    ),
    update({ params: { q = '', from, to } }) {
      if (search.value !== q) search.value = q;
      const isZoomed = Number(from) < Number(to);
      const matches = q ? new Set(matching(report.tests, parseQuery(q))) : undefined;
      sight = isZoomed ? { from: Number(from), to: Number(to), matches } : { from: 0, to: end, matches };
      whole.disabled = !isZoomed;
      tip.hidden = true;
      draw();
    },
  };
}

/** @param {import('./lanes.js').Machine} machine */
function workload({ lanes, isPacked }) {
  const spans = lanes.flatMap(lane => lane.spans);
  const length =
    spans.reduce((end, span) => Math.max(end, span.end), 0) -
    spans.reduce((start, span) => Math.min(start, span.start), Infinity);
  const busy = spans.reduce((sum, span) => sum + span.attempt.duration, 0) / (length * lanes.length || 1);
  return dotted(
    `${plural(spans.length, 'attempt')} in ${spellDuration(length)}`,
    isPacked ? `up to ${lanes.length} at once` : `${Math.round(100 * busy)}% busy`,
  );
}

/** @param {number} from @param {number} to @param {number} width */
function ticks(from, to, width) {
  const least = ((to - from) * 90) / Math.max(width, 90);
  const step = TICK_STEPS.find(step => step >= least) ?? Math.ceil(least / HOUR) * HOUR;
  const first = Math.ceil(from / step);
  return Array.from({ length: Math.max(0, Math.floor((to - least * 0.7) / step) - first + 1) }, (_, index) => {
    const time = (first + index) * step;
    const label =
      step < 1000
        ? `${time / 1000} s`
        : spellDuration(time)
            .replace(/\.0(?= s)| 00 \w+$/, '')
            .replace(/^0 ms/, '0');
    return h('span', { style: `left: ${(100 * (time - from)) / (to - from)}%` }, label);
  });
}

/** @param {HTMLElement} tip @param {import('./lanes.js').Span | undefined} span @param {MouseEvent} event */
function showTip(tip, span, { clientX, clientY }) {
  tip.hidden = !span;
  if (!span) return;
  const { test, attempt } = span;
  const which = test.attempts.length > 1 && `attempt ${test.attempts.indexOf(attempt) + 1}`;
  fill(
    tip,
    h('b', {}, icon(attempt.status ?? test.status), ' ', fullTitle(test)),
    h('small', {}, dotted(whereabouts(test), which, spellDuration(attempt.duration))),
  );
  const top = clientY + 16 + tip.offsetHeight > innerHeight ? clientY - 8 - tip.offsetHeight : clientY + 16;
  tip.style.cssText = `left: ${Math.max(0, Math.min(clientX + 12, innerWidth - tip.offsetWidth - 20))}px; top: ${top}px`;
}
