// Draws one machine's lanes on a canvas, which holds a hundred thousand bars where elements would not.

import { h } from './dom.js';
import { isFailure } from './marks.js';

/**
 * @typedef {import('./lanes.js').Span} Span
 * @typedef {{ from: number, to: number, matches: Set<Test> | undefined }} Sight
 */

const LANE_HEIGHT = 22;
const TALLEST_CHART = 560;
/** From the bottom, so that a failure is never painted over. @type {Status[]} */
const PAINT_ORDER = ['skipped', 'passed', 'warning', 'broken', 'failed'];

/** @param {import('./lanes.js').Machine} machine */
export function laneChart({ name, lanes, isPacked }) {
  const laneHeight = isPacked ? Math.min(LANE_HEIGHT, TALLEST_CHART / lanes.length) : LANE_HEIGHT;
  const height = Math.ceil(laneHeight * lanes.length);
  const canvas = h('canvas', {
    role: 'img',
    'aria-label': `Attempts over time: ${name}`,
    style: `height: ${height}px`,
  });
  const labels = h(
    'div',
    { class: 'lane-names' },
    !isPacked && lanes.map(lane => h('span', { style: `height: ${laneHeight}px` }, lane.name)),
  );
  const bars = lanes.flatMap(({ spans }, lane) => spans.map(span => ({ span, lane })));
  const byStatus = Map.groupBy(bars, ({ span }) => span.attempt.status ?? span.test.status);

  return {
    canvas,
    element: h('div', { class: 'lanes' }, labels, canvas),
    /** @param {Sight} sight */
    draw({ from, to, matches }) {
      const width = canvas.clientWidth;
      [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
      const pen = /** @type {CanvasRenderingContext2D} */ (canvas.getContext('2d'));
      pen.scale(devicePixelRatio, devicePixelRatio);
      const scale = width / (to - from);
      for (const status of PAINT_ORDER) {
        canvas.className = status;
        pen.fillStyle = getComputedStyle(canvas).color;
        // Failures stand taller than passes, so that colour is not all that tells them apart.
        const tall = Math.max(1, laneHeight * (isFailure(status) ? 0.9 : status === 'warning' ? 0.68 : 0.45));
        for (const { span, lane } of byStatus.get(status) ?? []) {
          if (span.end < from || span.start > to) continue;
          const wide = (span.end - span.start) * scale;
          pen.globalAlpha = matches && !matches.has(span.test) ? 0.12 : status === 'passed' ? 0.65 : 1;
          pen.fillRect(
            (span.start - from) * scale,
            (lane + 0.5) * laneHeight - tall / 2,
            wide > 3 ? wide - 1 : Math.max(wide, status === 'passed' ? 1 : 2),
            tall,
          );
        }
      }
    },
    /** The attempt under the pointer, or within a few pixels of it. @param {MouseEvent} event @param {Sight} sight */
    spanAt({ clientX, clientY }, { from, to }) {
      const box = canvas.getBoundingClientRect();
      const perPixel = (to - from) / box.width;
      const time = from + (clientX - box.left) * perPixel;
      const distance = (/** @type {Span} */ span) => Math.max(span.start - time, time - span.end, 0);
      const near = lanes[Math.floor((clientY - box.top) / laneHeight)]?.spans.filter(
        span => distance(span) <= 3 * perPixel,
      );
      return near?.sort((a, b) => distance(a) - distance(b))[0];
    },
  };
}
