// Builds elements. Text only ever becomes text nodes, so nothing in a result can be markup.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Record<string, string | number | boolean | undefined | ((event: any) => unknown)>} [attributes]
 *   A function listens to the event that its key names; `false` and `undefined` are left out.
 * @param {Child[]} children
 */
export function h(tag, attributes = {}, ...children) {
  const element = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === 'function') element.addEventListener(name, value);
    else if (value === false || value === undefined) continue;
    // A host's policy may block the attribute, but never this property.
    else if (name === 'style') element.style.cssText = String(value);
    else element.setAttribute(name, value === true ? '' : String(value));
  }
  appendTo(element, children);
  return element;
}

/** @param {Element} element @param {Child[]} children */
export function fill(element, ...children) {
  element.replaceChildren();
  appendTo(element, children);
}

/** @param {Element} element @param {Child} child */
function appendTo(element, child) {
  if (Array.isArray(child)) child.forEach(each => appendTo(element, each));
  else if (child instanceof Node) element.append(child);
  else if (child || child === 0) element.append(String(child));
}

/** An element that the plain HTML always has. @param {string} selector */
export function find(selector) {
  return /** @type {HTMLElement} */ (document.querySelector(selector));
}

/** @param {string} heading @param {Child} tools @param {Child[]} children */
export function section(heading, tools, ...children) {
  return h('section', { class: 'block' }, h('header', {}, h('h2', {}, heading), tools), children);
}

/**
 * A fold whose content is made when it first opens.
 * @param {Child} summary @param {() => Child} content @param {boolean} [open]
 */
export function fold(summary, content, open = false) {
  const details = h('details', { open }, h('summary', {}, summary));
  if (open) appendTo(details, content());
  else details.addEventListener('toggle', () => appendTo(details, content()), { once: true });
  return details;
}

/** @param {string} url @param {Child[]} children */
export function outsideLink(url, ...children) {
  return h('a', { href: url, target: '_blank', rel: 'noreferrer' }, children);
}

/** Text in which web addresses, and no others, are links. @param {string} text @returns {Child[]} */
export function linkified(text) {
  const parts = text.split(/(\bhttps?:\/\/[^\s<>"]*[^\s<>"'.,;:!?)\]])/i);
  return parts.map((part, index) => (index % 2 ? outsideLink(part, part) : part));
}

/** @param {string} label @param {() => string} text */
export function copyButton(label, text) {
  const button = h('button', { type: 'button', 'aria-live': 'polite' }, label);
  button.addEventListener('click', async () => {
    button.textContent = (await copyText(text())) ? 'Copied' : 'Cannot copy';
    button.focus();
    setTimeout(() => (button.textContent = label), 1500);
  });
  return button;
}

/** @param {string} text */
async function copyText(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    // Pages served over plain HTTP, as many CI hosts do, have no clipboard API.
    const area = document.body.appendChild(h('textarea', { class: 'unseen' }, text));
    area.select();
    const copied = document.execCommand('copy');
    area.remove();
    return copied;
  }
}

/**
 * A row of tabs that the arrow keys move along.
 * @param {string} label @param {Child[]} names @param {HTMLElement} panel @param {(index: number) => void} choose
 */
export function tabs(label, names, panel, choose) {
  const buttons = names.map((name, index) =>
    h('button', { type: 'button', role: 'tab', click: () => choose(index) }, name),
  );
  /** @param {KeyboardEvent} event */
  const keydown = event => {
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || event.metaKey) return;
    event.preventDefault();
    const next = (buttons.findIndex(button => button === event.target) + step + buttons.length) % buttons.length;
    buttons[next].focus();
    choose(next);
  };
  panel.role = 'tabpanel';
  return {
    element: h('div', { class: 'tabs', role: 'tablist', 'aria-label': label, keydown }, buttons),
    /** @param {number} chosen */
    mark(chosen) {
      panel.ariaLabel = buttons[chosen].textContent;
      buttons.forEach((button, index) => {
        button.ariaSelected = String(index === chosen);
        button.tabIndex = index === chosen ? 0 : -1;
      });
    },
  };
}
