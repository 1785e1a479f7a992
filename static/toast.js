/** Passing messages, for the eye and for screen readers. */

import { byId } from './dom.js';
import { messageOf } from './format.js';

const SHOWN_MS = { note: 1800, error: 7000 };

let timer = 0;

/**
 * @param {string} message
 * @param {'note' | 'error'} [kind]
 */
export function toast(message, kind = 'note') {
  const box = byId('toast');
  box.className = kind;
  box.textContent = messageOf(message);
  // Showing it afresh puts it above any dialog.
  box.togglePopover(false);
  box.togglePopover(true);
  announce(message);
  clearTimeout(timer);
  timer = setTimeout(() => box.togglePopover(false), SHOWN_MS[kind]);
}

/** @param {string} message */
export function announce(message) {
  byId('announcer').textContent = message;
}
