/** Copies a command's whole text or output, which the server keeps beyond the scrollback. */

import { call } from './api.js';
import { copy } from './clipboard.js';
import { count } from './format.js';

/** @param {string} command_id */
export async function copyCommand(command_id) {
  return copy((await call('get_command', { command_id })).command_text);
}

/**
 * @param {string} command_id
 * @param {string} [shown] What the scrollback has of it, for when the server no longer does.
 */
export async function copyOutput(command_id, shown) {
  let [text, incomplete] = ['', false];
  /** @type {number | undefined} */
  let from = 0;
  try {
    while (from !== undefined) {
      /** @type {import('./protocol.js').OutputText} */
      const chunk = await call('get_output_text', { command_id, from });
      text += chunk.text;
      incomplete ||= Boolean(chunk.incomplete);
      from = chunk.next;
    }
  } catch (error) {
    if (shown === undefined) throw error;
    return copy(shown, 'Copied what the scrollback holds');
  }
  text = text.replace(/\n$/, '');
  const lines = count(text ? countLineFeeds(text) + 1 : 0, 'line');
  return copy(
    text,
    incomplete ? `Copied the ${lines} that were kept, which is not all of the output` : `Copied ${lines}`,
  );
}

/** @param {string} text */
export function countLineFeeds(text) {
  return text.length - text.replaceAll('\n', '').length;
}
