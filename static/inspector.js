/** Shows exactly what the AI was given for a command, beside the command's full output. */

import { call } from './api.js';
import { byId, element } from './dom.js';
import { count, sentence, summary } from './format.js';
import { copyOutput, readPage } from './output.js';

/** @import { Command } from './protocol.js' */

/** Fields that hold terminal text, and read best as blocks. */
const BLOCKS = ['output', 'stdout', 'stderr', 'tail', 'screen'];

const dialog = byId('inspector', HTMLDialogElement);
const asJson = byId('given-json', HTMLInputElement);

/** @param {unknown} text */
const note = (text) => element('p', { className: 'empty' }, sentence(text));

/** @param {Command} command */
export function inspect(command) {
  byId('inspector-command').textContent = command.command;
  byId('inspector-summary').textContent = summary(command);
  byId('given').hidden = command.source !== 'ai';
  byId('full-copy').onclick = () => copyOutput(command.command_id);
  if (command.source === 'ai') showGiven(command.command_id, freshPane('given'));
  showPage(command.command_id, 0, freshPane('full'));
  dialog.showModal();
}

/**
 * Each command gets new elements, so that a late answer for an earlier one lands out of sight.
 * @param {'given' | 'full'} name
 */
function freshPane(name) {
  const pane = { body: element('div', {}), size: element('span', {}) };
  byId(`${name}-body`).replaceChildren(pane.body);
  byId(`${name}-size`).replaceChildren(pane.size);
  return pane;
}

/**
 * @param {string} command_id
 * @param {ReturnType<typeof freshPane>} pane
 */
async function showGiven(command_id, { body, size }) {
  try {
    const { results } = await call('get_ai_view', { command_id });
    if (!body.isConnected) return;
    if (!results.length) return body.append(note('No result has gone to the AI yet, or it is no longer held.'));
    const bytes = new Blob(results.map((result) => JSON.stringify(result))).size;
    size.textContent = `${count(results.length, 'result')} · ${count(bytes, 'byte')}`;
    const draw = () => body.replaceChildren(...results.map(asJson.checked ? exact : readable));
    asJson.onchange = draw;
    draw();
  } catch (error) {
    body.append(note(error));
  }
}

/** @param {Record<string, unknown>} result */
function exact(result) {
  return element('article', {}, element('pre', { className: 'json' }, JSON.stringify(result, null, 2)));
}

/** @param {Record<string, unknown>} result */
function readable(result) {
  const fields = element('dl', {});
  const article = element('article', {}, fields);
  for (const [name, value] of Object.entries(result)) {
    const text = typeof value === 'string' && value ? value : JSON.stringify(value);
    if (BLOCKS.includes(name) && value) article.append(element('h4', {}, name), element('pre', {}, text));
    else fields.append(element('div', {}, element('dt', {}, name), element('dd', {}, text)));
  }
  return article;
}

/**
 * @param {string} id
 * @param {number} offset
 * @param {ReturnType<typeof freshPane>} pane
 */
async function showPage(id, offset, pane) {
  try {
    const { output, total_lines, next_offset } = await readPage(id, offset);
    if (!total_lines) return pane.body.append(note('It printed nothing.'));
    pane.size.textContent = count(total_lines, 'line');
    // From 0, as the gaps in the AI's output count them.
    const numbers = output.split('\n').map((_, index) => offset + index);
    const ruler = element('pre', { className: 'numbers', ariaHidden: 'true' }, numbers.join('\n'));
    ruler.style.minWidth = `${String(total_lines).length}ch`;
    const page = element('div', { className: 'page' }, ruler, element('pre', {}, output));
    pane.body.append(page);
    if (next_offset === undefined) return;
    const end = pane.body.appendChild(note('Loading…'));
    const watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      watcher.disconnect();
      showPage(id, next_offset, pane).then(() => end.remove());
    });
    watcher.observe(end);
  } catch (error) {
    pane.body.append(note(error));
  }
}
