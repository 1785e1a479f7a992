/** A command's full output with line numbers, loaded as it is scrolled. */

import { call } from './api.js';
import { countLineFeeds } from './copy.js';
import { element } from './dom.js';
import { count, messageOf } from './format.js';

export class OutputView {
  size = element('span', {});
  #numbers = element('pre', { className: 'numbers', ariaHidden: 'true' });
  #text = element('pre', {});
  #footer = element('p', { className: 'empty' }, 'Loading…');
  body = element('div', {}, element('div', { className: 'page' }, this.#numbers, this.#text), this.#footer);
  #commandId;
  /** The last chunk on show. It is read again while the command can still add to it. */
  #chunk = this.#addChunk(0, 0);
  #isComplete = false;
  #queue = Promise.resolve();
  #endWatcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && this.#enqueue(true));

  /** @param {string} commandId */
  constructor(commandId) {
    this.#commandId = commandId;
  }

  /** Shows what the command has printed since the last call. */
  refresh() {
    return this.#enqueue(false);
  }

  /** @param {boolean} scrolledToEnd */
  #enqueue(scrolledToEnd) {
    const showProblem = (/** @type {unknown} */ error) => void (this.#footer.textContent = messageOf(error));
    return (this.#queue = this.#queue.then(() => this.#load(scrolledToEnd)).catch(showProblem));
  }

  /** @param {boolean} scrolledToEnd */
  async #load(scrolledToEnd) {
    const command_id = this.#commandId;
    const { next, firstLine, text } = this.#chunk;
    if (next !== undefined && scrolledToEnd) this.#chunk = this.#addChunk(next, firstLine + countLineFeeds(text.data));
    if (this.#chunk.next === undefined) await this.#readChunk();
    const { total_lines } = await call('get_command_output', { command_id, limit: 1 });
    this.size.textContent = count(total_lines, 'line');
    this.#footer.textContent = !this.#isComplete ? 'Loading…' : total_lines ? '' : 'It printed nothing.';
    this.#endWatcher.disconnect();
    if (!this.#isComplete) this.#endWatcher.observe(this.#footer);
  }

  async #readChunk() {
    const chunk = this.#chunk;
    const { text, next, incomplete } = await call('get_output_text', { command_id: this.#commandId, from: chunk.from });
    chunk.next = next;
    this.#isComplete = next === undefined;
    const shown = this.#isComplete ? text.replace(/\n$/, '') : text;
    if (shown === chunk.text.data) return;
    chunk.text.data = shown;
    // From 0, as the gaps in the AI's output count them. After a lost stretch they would be wrong.
    const later = Array.from({ length: countLineFeeds(shown) }, (_, index) => `\n${chunk.firstLine + index + 1}`);
    chunk.numbers.data = (chunk.from ? '' : '0') + later.join('');
    this.#numbers.hidden ||= Boolean(incomplete);
  }

  /**
   * @param {number} from
   * @param {number} firstLine
   * @returns {{from: number, next?: number, firstLine: number, text: Text, numbers: Text}}
   */
  #addChunk(from, firstLine) {
    return {
      from,
      firstLine,
      text: this.#text.appendChild(new Text()),
      numbers: this.#numbers.appendChild(new Text()),
    };
  }
}
