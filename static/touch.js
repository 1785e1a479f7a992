/** Scrolls by a finger's drag, which xterm.js 6.0 does not do. */

import { byId } from './dom.js';

/** @import { Terminal } from './vendor/xterm.js' */

/** @param {Terminal} terminal */
export function scrollByTouch(terminal) {
  const area = byId('terminal');
  let anchorY = 0;
  area.onpointerdown = ({ clientY }) => (anchorY = clientY);
  area.onpointermove = ({ pointerType, isPrimary, clientY, target }) => {
    if (pointerType !== 'touch' || !isPrimary || /** @type {Element} */ (target).closest('.scrollbar')) return;
    const rowPx = area.offsetHeight / terminal.rows;
    const lines = Math.trunc((anchorY - clientY) / rowPx);
    terminal.scrollLines(lines);
    anchorY -= lines * rowPx;
  };
}
