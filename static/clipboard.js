/** Copy and paste. Only the person's own gesture ever reaches the clipboard. */

import { putOnCommandLine } from './command-line.js';
import { byId } from './dom.js';
import { count } from './format.js';
import { confirmChoice } from './confirm.js';
import { toast } from './toast.js';

/** @import { Connection } from './connection.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** The server's limit on one message. */
const MAX_PASTE_BYTES = 8 << 20;
const BRACKET_BYTES = '\x1b[200~\x1b[201~'.length;
/** Removed from a paste: an escape could end a bracketed paste early, and the others would act as keys. */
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
  if (terminal.modes.bracketedPasteMode || connection.status?.running) return terminal.paste(text);

  // Without bracketed paste, a prompt takes a tab for the completion key.
  const insert = () => putOnCommandLine(text.replace(/\n+$/, ''), connection, { replace: false });
  if (text.includes('\t')) return insert();
  const lines = text.trimEnd().split('\n').length;
  if (lines === 1) return terminal.paste(text);

  // This prompt would run each line as it arrives.
  const [hold, run] = ['Put on the command line', 'Run line by line'];
  const advice = 'On the command line, nothing runs until you press Enter.';
  const choice = await confirmChoice(
    `Paste ${count(lines, 'line')}?`,
    advice,
    [hold, run],
    text.slice(0, SAMPLE_CHARACTERS),
  );
  if (choice === hold) insert();
  if (choice === run) terminal.paste(text);
}
