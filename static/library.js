/** The panel of past commands and saved scripts. */

import { call } from './api.js';
import { copy, offer } from './clipboard.js';
import { byId, element, iconButton, walkByArrows } from './dom.js';
import { badge, count, moment, outcome, sentence, verdict } from './format.js';
import { inspect } from './inspector.js';

/** @import { Connection } from './connection.js' */
/** @import { Command, HistoryRow, Script } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** @typedef {'history' | 'scripts'} Shelf */

/** More than anyone scrolls through; a search reaches the rest. */
const MAX_ROWS = 200;
const PREVIEW_CHARACTERS = 500;

const panel = byId('library');
const field = byId('library-text', HTMLInputElement);
const failedOnly = byId('library-failed', HTMLInputElement);

export class Library {
  #terminal;
  #connection;
  /** @type {Shelf} */
  #shelf = 'history';
  #loading = false;
  #stale = false;

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    this.#connection = connection;
    field.oninput = failedOnly.onchange = () => this.#refresh();
    byId('library-history').onclick = () => this.#show('history');
    byId('library-scripts').onclick = () => this.#show('scripts');
    byId('library-close').onclick = () => this.#close();
    walkByArrows(panel, '#library-text, .entry');
    panel.onkeydown = (event) => {
      if (event.key === 'Escape') this.#close();
      if (event.key !== 'Enter' || event.target !== field) return;
      event.preventDefault();
      this.#rows().then((rows) => rows[0]?.querySelector('button')?.click());
    };
    connection.on('commands', () => {
      if (!panel.hidden && !byId('library-rows').matches(':focus-within, :hover')) this.#refresh();
    });
  }

  toggle() {
    if (panel.hidden) this.#show(this.#shelf);
    else this.#close();
  }

  /** @param {Shelf} shelf */
  #show(shelf) {
    if (shelf !== this.#shelf) field.value = '';
    this.#shelf = shelf;
    for (const name of ['history', 'scripts']) byId(`library-${name}`).ariaPressed = String(name === shelf);
    field.placeholder = field.ariaLabel = `Search ${shelf}`;
    byId('library-filter').hidden = shelf !== 'history';
    panel.hidden = false;
    byId('open-library').ariaExpanded = 'true';
    field.focus();
    field.select();
    this.#refresh();
  }

  #close() {
    panel.hidden = true;
    byId('open-library').ariaExpanded = 'false';
    this.#terminal.focus();
  }

  /** One request at a time, and one more if anything changed meanwhile. */
  async #refresh() {
    this.#stale = true;
    if (this.#loading) return;
    this.#loading = true;
    while (this.#stale) {
      this.#stale = false;
      const rows = await this.#rows().catch((error) => [element('li', { className: 'empty' }, sentence(error))]);
      const none = this.#shelf === 'history' ? 'No commands yet.' : 'No scripts yet. Ask the AI to save one.';
      const filtered = field.value || (failedOnly.checked && this.#shelf === 'history');
      if (!rows.length) rows.push(element('li', { className: 'empty' }, filtered ? 'Nothing matches.' : none));
      const list = byId('library-rows');
      const hadFocus = list.matches(':focus-within');
      list.replaceChildren(...rows);
      // The arrow keys can be quicker than a search.
      if (hadFocus) (list.querySelector('button') ?? field).focus();
    }
    this.#loading = false;
  }

  async #rows() {
    const query = field.value.trim();
    if (this.#shelf === 'scripts') {
      const { scripts = [] } = await call('list_scripts', {});
      const matching = scripts.filter(({ name }) => name.toLowerCase().includes(query.toLowerCase()));
      return matching.slice(0, MAX_ROWS).map((script) => this.#scriptRow(script));
    }
    const filter = { query: query || undefined, failed_only: failedOnly.checked, limit: MAX_ROWS };
    const { commands = [] } = await call('get_command_history', filter);
    return commands.reverse().map((row) => this.#historyRow(row));
  }

  /** @param {HistoryRow} row */
  #historyRow({ command_id, command_text: text, source, session, status, exit_code, duration_ms, executed_at }) {
    /** @type {Command} */
    const command = {
      command_id,
      source,
      command: text.slice(0, PREVIEW_CHARACTERS),
      running: status === 'running',
      exit_code: exit_code ?? null,
      duration_ms: duration_ms ?? null,
    };
    const ending = element('span', { className: `outcome ${verdict(command)}` }, outcome(command));
    const row = this.#row(command.command, [badge(source), ending, `${session} · ${moment(executed_at)}`], () => text);
    row.append(iconButton('eye', 'See the output', () => inspect(command)));
    return row;
  }

  /** @param {Script} script */
  #scriptRow({ name, times_used, updated_at }) {
    const content = async () => (await call('list_scripts', { name })).scripts?.[0]?.content?.trimEnd() ?? '';
    return this.#row(name, [`${count(times_used, 'run')} · saved ${moment(updated_at)}`], content);
  }

  /**
   * @param {string} label
   * @param {(Node | string)[]} facts
   * @param {() => string | Promise<string>} text
   */
  #row(label, facts, text) {
    const onclick = async () => {
      offer(await text(), this.#connection);
      this.#close();
      this.#terminal.scrollToBottom();
    };
    const properties = { className: 'entry', title: 'Put on the command line', onclick };
    const entry = element('button', properties, element('code', {}, label), element('small', {}, ...facts));
    return element(
      'li',
      {},
      entry,
      iconButton('copy', 'Copy', async () => copy(await text())),
    );
  }
}
