/** Finds and builds elements. Strings only ever become text nodes. */

/** A covered window gets no animation frames, so a wait for one gives up after this long. */
const PAINT_WAIT_MS = 250;

/**
 * @template {HTMLElement} [T=HTMLElement]
 * @param {string} id
 * @param {new () => T} [kind]
 * @returns {T}
 */
export function byId(id, kind) {
  const found = document.getElementById(id);
  if (!(found instanceof (kind ?? HTMLElement))) throw new Error(`the page has no #${id} of the expected kind`);
  return /** @type {T} */ (found);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {string} name A symbol in index.html. */
export function icon(name) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.ariaHidden = 'true';
  svg.appendChild(document.createElementNS(namespace, 'use')).setAttribute('href', `#icon-${name}`);
  return svg;
}

/**
 * @param {string} name
 * @param {string} label
 * @param {() => unknown} onclick
 */
export function iconButton(name, label, onclick) {
  return element('button', { className: 'icon', title: label, ariaLabel: label, onclick }, icon(name));
}

/**
 * Lets the up and down arrows walk through the elements that match `selector`.
 * @param {HTMLElement} container
 * @param {string} selector
 */
export function navigateWithArrows(container, selector) {
  container.addEventListener('keydown', (event) => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    const stops = /** @type {HTMLElement[]} */ ([...container.querySelectorAll(selector)]);
    // Lists of choices and date fields have their own use for the arrows.
    if (!step || document.activeElement?.matches('select, [list], [type=datetime-local]')) return;
    event.preventDefault();
    stops[stops.findIndex((stop) => stop === document.activeElement) + step]?.focus();
  });
}

/** Resolves once the next frame is on the screen. */
export function nextPaint() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PAINT_WAIT_MS);
  });
}
