/** A command's whole output, which the server keeps beyond the scrollback. */

import { call } from './api.js';
import { copy } from './clipboard.js';
import { count } from './format.js';

/** As much as can be pasted back. */
const MAX_COPY_CHARACTERS = 8 << 20;
/** More than fit in one page, so that the server's limit in bytes decides. */
const PAGE_LINES = 40_000;

/**
 * @param {string} command_id
 * @param {number} offset
 */
export function readPage(command_id, offset) {
  return call('get_command_output', { command_id, raw: true, offset, limit: PAGE_LINES });
}

/**
 * @param {string} id
 * @param {string} [shown] What the scrollback has of it, for when the server no longer does.
 */
export async function copyOutput(id, shown) {
  let text = '';
  /** @type {number | undefined} */
  let offset = 0;
  try {
    while (offset !== undefined && text.length < MAX_COPY_CHARACTERS) {
      const page = await readPage(id, offset);
      text += (offset ? '\n' : '') + page.output;
      offset = page.next_offset;
    }
  } catch (error) {
    if (shown === undefined) throw error;
    return copy(shown, 'Copied what the scrollback holds');
  }
  const lines = count(text ? text.split('\n').length : 0, 'line');
  return copy(text, offset === undefined ? `Copied ${lines}` : `Copied the first ${lines}`);
}
