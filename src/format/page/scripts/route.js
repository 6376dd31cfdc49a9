// The address holds all state, so that links can be shared and Back works.

/** @type {(route: Route) => Promise<void>} */
let showRoute;
let arrivals = 0;

/** @returns {Route} */
export function currentRoute() {
  const [, view, key, search] = /^#?([^/?]*)\/?([^?]*)\??(.*)$/.exec(location.hash) ?? [];
  return { view: view || 'overview', key, params: Object.fromEntries(new URLSearchParams(search)) };
}

/** @param {string} path @param {Record<string, string | undefined>} [params] Empty ones are left out. */
export function address(path, params = {}) {
  const given = /** @type {string[][]} */ (Object.entries(params).filter(([, value]) => value));
  const search = String(new URLSearchParams(given)).replaceAll('%3A', ':').replaceAll('%40', '@');
  return `#${path}${search && '?'}${search}`;
}

/** @param {string} q */
export function listAddress(q) {
  return address('tests', { q });
}

/** Carries the list's state along, for the way back and for the next test. @param {Test} test @param {Record<string, string>} params */
export function testAddress(test, { q, group, sort, attempt }) {
  return address(`test/${test.key}`, { q, group, sort, attempt });
}

/** Goes to another place, as a link does. @param {string} hash */
export async function navigate(hash) {
  rememberScroll();
  history.pushState(null, '', hash);
  await arrive(0);
}

/** Changes the current view's state. @param {Record<string, string>} changes @param {{ replace?: boolean }} [options] */
export function setParams(changes, { replace = false } = {}) {
  const { view, key, params } = currentRoute();
  if (!replace) rememberScroll();
  history[replace ? 'replaceState' : 'pushState'](
    null,
    '',
    address(key ? `${view}/${key}` : view, { ...params, ...changes }),
  );
  showRoute(currentRoute());
}

/** @param {(route: Route) => Promise<void>} show */
export function startRouting(show) {
  showRoute = show;
  // The browser would restore the position before the view that it belongs to is drawn.
  history.scrollRestoration = 'manual';
  addEventListener('popstate', () => arrive(history.state?.scroll ?? 0));
  addEventListener('beforeunload', rememberScroll);
  document.addEventListener('click', event => {
    const hash = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
    if (!hash?.startsWith('#') || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    navigate(hash);
  });
  arrive(history.state?.scroll);
}

/** Shows what the address names, then scrolls, unless the reader has moved on. @param {number | undefined} top */
async function arrive(top) {
  const arrival = ++arrivals;
  await showRoute(currentRoute());
  if (top !== undefined && arrival === arrivals) scrollTo(0, top);
}

function rememberScroll() {
  history.replaceState({ scroll: scrollY }, '');
}
