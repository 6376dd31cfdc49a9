// Brings the plain page to life, and shows the view that the address names.

import { fill, find, h } from './dom.js';
import { closeMenus } from './filters.js';
import { listView } from './list-view.js';
import { loadReport } from './report.js';
import { listAddress, navigate, startRouting } from './route.js';
import { testView } from './test-view.js';
import { themeButton } from './theme.js';
import { timelineView } from './timeline-view.js';
import { fullTitle } from './words.js';

const [overviewElement, viewElement, runTitle] = [find('#overview'), find('#view'), document.title];
const loading = loadReport();
// The view that needs the data reports its failure.
loading.catch(() => {});
/** The list and the timeline are costly to make, so they are kept. @type {Record<string, View>} */
const keptViews = {};
/** @type {{ name: string, view: View } | undefined} */
let current;
/** @type {Route | undefined} */
let latestRoute;

/** @param {Route} route @returns {Promise<View>} */
async function viewOf(route) {
  const report = await loading;
  if (route.view === 'tests') return (keptViews.tests ??= listView(report));
  if (route.view === 'timeline') return (keptViews.timeline ??= timelineView(report));
  const test = report.tests.find(test => test.key === route.key);
  if (!test) return messageView('This run has no such test.');
  document.title = `${fullTitle(test)} · ${runTitle}`;
  return testView(report, test, route.params);
}

/** @param {string} message @returns {View} */
function messageView(message) {
  return { element: h('h1', { class: 'absent' }, message), update() {} };
}

/** @param {Route} route */
async function show(route) {
  latestRoute = route;
  const tab = { tests: 'tests', test: 'tests', timeline: 'timeline' }[route.view] ?? 'overview';
  const name = `${route.view}/${route.key}`;
  for (const link of document.querySelectorAll('[data-view]'))
    link.ariaCurrent = link.getAttribute('data-view') === tab ? 'page' : null;
  document.documentElement.classList.toggle('past-overview', tab !== 'overview');
  if (route.view !== 'test') document.title = runTitle;
  if (tab === 'overview') {
    current = undefined;
    return fill(viewElement);
  }
  try {
    if (current?.name !== name) {
      const view = await viewOf(route);
      if (route !== latestRoute) return;
      current = { name, view };
      fill(viewElement, view.element);
      // A screen reader goes on from the new view, not from a link that is gone.
      if (document.activeElement === document.body) viewElement.focus({ preventScroll: true });
    }
    await current.view.update(route);
  } catch (error) {
    current = undefined;
    fill(
      viewElement,
      messageView(`This view cannot be shown. The file may be cut short, or the browser too old. (${error})`).element,
    );
  }
}

/** @param {KeyboardEvent} event */
async function onKey(event) {
  const { key } = event;
  if (event.ctrlKey || event.metaKey || event.altKey || event.defaultPrevented) return;
  if (key === 'Escape' && closeMenus(null)) return;
  if (/** @type {Element} */ (event.target).closest('input, select, textarea, video')) return;
  if (current?.view.onKey?.(key)) return event.preventDefault();
  if (key !== '/') return;
  event.preventDefault();
  if (!document.querySelector('.search')) await navigate(listAddress(''));
  find('.search').focus();
}

for (const element of document.querySelectorAll('.masthead nav, .scripted')) element.removeAttribute('hidden');
for (const link of overviewElement.querySelectorAll('a')) if (link.dataset.href) link.href = link.dataset.href;
find('.masthead').append(themeButton());
document.addEventListener('keydown', onKey);
document.addEventListener('pointerdown', event => closeMenus(/** @type {Node} */ (event.target)));
startRouting(show);
