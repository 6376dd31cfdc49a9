// Keeps the dashboard current. The server writes and escapes all markup.

const PAUSE = 1000;

/** @type {Map<Element, string>} */
const shown = new Map();

/** @param {HTMLElement} part */
async function refresh(part) {
  const response = await fetch(part.dataset.from ?? '');
  if (!response.ok) throw new Error(response.statusText);
  const markup = await response.text();
  if (markup === shown.get(part)) return;
  shown.set(part, markup);
  const fresh = document.createElement('div');
  fresh.innerHTML = markup;
  if (part.querySelector('details[open]')) fresh.querySelector('details')?.setAttribute('open', '');
  // Replacing what has not changed would take the reader's focus and selection.
  if (fresh.innerHTML !== part.innerHTML) part.replaceChildren(...fresh.childNodes);
}

const parts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll('[data-from]')]);
for (;;) {
  await new Promise(resolve => setTimeout(resolve, PAUSE));
  if (document.hidden) continue;
  const outcomes = await Promise.allSettled(parts.map(refresh));
  document.getElementById('away')?.toggleAttribute('hidden', outcomes.every(({ status }) => status === 'fulfilled'));
}
