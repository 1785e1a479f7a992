/** Copy and paste. Only the person's own gesture ever reaches the clipboard. */

import { byId } from './dom.js';
import { count } from './format.js';
import { ask } from './question.js';
import { toast } from './toast.js';

/** @import { Connection } from './connection.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** The server's limit on one message. */
const MAX_PASTE_BYTES = 8 << 20;
const BRACKET_BYTES = '\x1b[200~\x1b[201~'.length;
/** An escape could end a bracketed paste early, and the others act as keys. */
const CONTROLS = /[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]/g;
const SAMPLE_CHARACTERS = 2000;

/**
 * @param {string} text
 * @param {string} [note]
 */
export async function copy(text, note = 'Copied') {
  try {
    await navigator.clipboard.writeText(text);
    toast(note);
  } catch {
    toast('The browser refused the clipboard. Select the text, and use Shift+right click.', 'error');
  }
}

/**
 * Puts text on the command line without running it.
 * @param {string} text
 * @param {Connection} connection
 */
export function offer(text, connection) {
  if (!connection.status?.alive) return toast('No shell is there to take it.', 'error');
  connection.tell({ type: 'offer', text });
  if (connection.status.running) toast('It will be there at the next prompt');
}

/** @param {Terminal} terminal */
export function copySelection(terminal) {
  if (terminal.hasSelection()) copy(terminal.getSelection());
  terminal.clearSelection();
}

/**
 * @param {Terminal} terminal
 * @param {Connection} connection
 */
export function handleClipboard(terminal, connection) {
  /** @param {ClipboardEvent} event */
  const onPaste = (event) => {
    event.preventDefault();
    event.stopPropagation();
    paste(event.clipboardData?.getData('text/plain') ?? '', terminal, connection);
  };
  /** @param {MouseEvent} event */
  const onRightClick = (event) => {
    // The browser's own menu also serves a page on plain HTTP, which has no clipboard API.
    if (event.shiftKey || !navigator.clipboard) return;
    event.preventDefault();
    event.stopPropagation();
    if (terminal.hasSelection()) return copySelection(terminal);
    if (terminal.modes.mouseTrackingMode !== 'none' || !connection.canType) return;
    navigator.clipboard.readText().then(
      (text) => paste(text, terminal, connection),
      () => toast('The browser refused the clipboard. Allow it for this site, or paste with Ctrl+Shift+V.', 'error'),
    );
  };
  byId('terminal').addEventListener('paste', onPaste, { capture: true });
  byId('terminal').addEventListener('contextmenu', onRightClick, { capture: true });
}

/**
 * @param {string} pasted
 * @param {Terminal} terminal
 * @param {Connection} connection
 */
async function paste(pasted, terminal, connection) {
  const text = pasted.replace(CONTROLS, '').replace(/\r\n?/g, '\n');
  if (!text || !connection.canType) return;
  if (new Blob([text]).size + BRACKET_BYTES > MAX_PASTE_BYTES) {
    return toast('Nothing was pasted: a paste is at most 8 MiB.', 'error');
  }
  const lines = text.trimEnd().split('\n').length;
  if (lines === 1 || terminal.modes.bracketedPasteMode || connection.status?.running) return terminal.paste(text);

  // This prompt would run each line as it arrives.
  const [hold, run] = ['Put on the command line', 'Run line by line'];
  const advice = 'On the command line, nothing runs until you press Enter.';
  const choice = await ask(`Paste ${count(lines, 'line')}?`, advice, [hold, run], text.slice(0, SAMPLE_CHARACTERS));
  if (choice === hold) offer(text.trimEnd(), connection);
  if (choice === run) terminal.paste(text);
}
