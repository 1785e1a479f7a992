/** The page's own keys. Every other key belongs to the shell. */

import { byId, element } from './dom.js';

/** @import { Terminal } from './vendor/xterm.js' */

const SHORTCUTS = /** @type {const} */ ([
  ['copy', 'Ctrl+Shift+C', 'Copy'],
  ['paste', 'Ctrl+Shift+V', 'Paste'],
  ['search', 'Ctrl+Shift+F', 'Search the scrollback'],
  ['history', 'Ctrl+Shift+H', 'History and scripts'],
  ['timeline', 'Ctrl+Shift+G', 'Timeline'],
  ['approval', 'Ctrl+Shift+A', 'Move to the request for approval'],
  ['previousCommand', 'Ctrl+Up', 'Previous command'],
  ['nextCommand', 'Ctrl+Down', 'Next command'],
  ['commandMenu', 'Ctrl+Shift+E', 'The command’s menu'],
  ['control', 'Ctrl+Shift+X', 'Take control, or hand back'],
  ['previousSession', 'Alt+PageUp', 'Previous session'],
  ['nextSession', 'Alt+PageDown', 'Next session'],
  ['scrollLeft', 'Alt+Shift+Left', 'Scroll left, in a narrow window'],
  ['scrollRight', 'Alt+Shift+Right', 'Scroll right, in a narrow window'],
  ['larger', 'Ctrl+=', 'Larger text'],
  ['smaller', 'Ctrl+-', 'Smaller text'],
  ['automatic', 'Ctrl+0', 'Automatic text size'],
  ['leave', 'Ctrl+Shift+M', 'Move to the buttons; Esc returns'],
]);

/** An action that returns false leaves its key to the shell. */
/** @typedef {Record<Exclude<(typeof SHORTCUTS)[number][0], 'paste'>, () => unknown>} Actions */

const onWindows = navigator.userAgent.includes('Windows');

/**
 * Binds each action to its key, and to the buttons that name it in `data-action`.
 * @param {Terminal} terminal
 * @param {Actions} actions
 */
export function bindActions(terminal, actions) {
  /** @param {KeyboardEvent} event */
  const onKey = (event) => {
    if (event.isComposing || document.querySelector('dialog[open]')) return;
    const [keys, inTerminal] = [chord(event), event.target === terminal.textarea];
    if (keys === 'Escape' && !inTerminal) return terminal.focus();
    const name = SHORTCUTS.find(([, bound]) => bound === keys)?.[0];
    // The browser pastes by itself, with no permission asked, if xterm.js does not take the key.
    if (name === 'paste' || (onWindows && keys === 'Ctrl+V')) return event.stopPropagation();
    const copies = onWindows && inTerminal && keys === 'Ctrl+C' && terminal.hasSelection();
    const action = copies ? actions.copy : name && actions[name];
    const usedByProgram = /\+(Up|Down)$/.test(keys) && terminal.buffer.active.type === 'alternate';
    if (!action || usedByProgram || action() === false) return;
    event.preventDefault();
    event.stopPropagation();
  };
  addEventListener('keydown', onKey, { capture: true });

  for (const [name, keys, label] of SHORTCUTS) {
    const caps = keys.split('+').map((key) => element('kbd', {}, key));
    byId('shortcuts').append(element('div', {}, element('dt', {}, label), element('dd', {}, ...caps)));
    for (const button of document.querySelectorAll(`[data-action=${name}]`)) {
      if (name !== 'paste') button.addEventListener('click', actions[name]);
      button.setAttribute('title', `${label} (${keys})`);
    }
  }
}

/**
 * Names a key press as SHORTCUTS does. Command stands for Ctrl on a Mac.
 * @param {KeyboardEvent} event
 */
function chord({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  // In a layout of another script, a letter goes by its place.
  const name = /^[ -~]+$/.test(key) ? key.replace('Arrow', '') : code.replace('Key', '');
  if (name === '+' && (ctrlKey || metaKey) && !altKey) return 'Ctrl+=';
  const held = [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift'].filter(Boolean);
  return [...held, name.length === 1 ? name.toUpperCase() : name].join('+');
}
