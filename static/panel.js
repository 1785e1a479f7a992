/** The side panel, with its three views: the history, the timeline and the saved scripts. */

import { followChanges } from './changes.js';
import { recall } from './command-line.js';
import { byId, navigateWithArrows } from './dom.js';
import { offerClients, onFilterChange, readFilters, searchField, suggestFrom } from './filters.js';
import { PagedList } from './paged-list.js';
import { loadHistory, loadScripts, loadTimeline } from './rows.js';

/** @import { Connection } from './connection.js' */
/** @import { Choose } from './rows.js' */
/** @import { Terminal } from './vendor/xterm.js' */

const VIEWS = {
  history: {
    load: loadHistory,
    empty: 'No commands yet.',
    hint: 'Choose one to put it on the command line. It does not run.',
  },
  timeline: {
    load: loadTimeline,
    empty: 'Nothing has happened yet.',
    hint: 'Every call of the AI’s, and your commands. Choose one for the details.',
  },
  scripts: {
    load: loadScripts,
    empty: 'No scripts yet. Ask the AI to save one.',
    hint: 'Choose one to read it.',
  },
};

/** @typedef {keyof typeof VIEWS} View */

const VIEW_NAMES = /** @type {View[]} */ (Object.keys(VIEWS));
const panel = byId('panel');

export class Panel {
  #terminal;
  #connection;
  #list = new PagedList(byId('panel-rows'), byId('panel-end'));
  /** @type {View} */
  #view = 'history';
  #whileOpen = new AbortController();

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    this.#connection = connection;
    onFilterChange(() => this.#search());
    for (const view of VIEW_NAMES) byId(`panel-${view}`).onclick = () => this.#open(view);
    byId('panel-close').onclick = () => this.#close();
    navigateWithArrows(panel, '#panel-search, .entry');
    panel.onkeydown = (event) => {
      if (event.key === 'Escape') this.#close();
      if (event.key !== 'Enter' || event.target !== searchField) return;
      event.preventDefault();
      this.#list.loaded.then(() => byId('panel-rows').querySelector('button')?.click());
    };
    connection.on('sessions', ({ sessions }) => suggestFrom(sessions));
    connection.on('open', () => panel.hidden || this.#list.reload());
  }

  /** @param {View} view */
  toggle(view) {
    if (panel.hidden || view !== this.#view) this.#open(view);
    else this.#close();
  }

  /** @param {View} view */
  #open(view) {
    if ((view === 'scripts') !== (this.#view === 'scripts')) searchField.value = '';
    this.#view = panel.dataset.view = view;
    for (const name of VIEW_NAMES) byId(`panel-${name}`).ariaPressed = String(name === view);
    searchField.placeholder = searchField.ariaLabel = `Search ${view}`;
    byId('panel-hint').textContent = VIEWS[view].hint;
    offerClients(view === 'timeline');
    if (panel.hidden) followChanges(() => this.#list.reload(), (this.#whileOpen = new AbortController()).signal);
    this.#setHidden(false);
    searchField.focus();
    searchField.select();
    this.#search();
  }

  #close() {
    this.#whileOpen.abort();
    this.#setHidden(true);
    this.#terminal.focus();
  }

  /** @param {boolean} hidden */
  #setHidden(hidden) {
    panel.hidden = hidden;
    byId('open-history').ariaExpanded = String(!hidden && this.#view !== 'timeline');
    byId('open-timeline').ariaExpanded = String(!hidden && this.#view === 'timeline');
  }

  #search() {
    const { load, empty } = VIEWS[this.#view];
    const filters = readFilters();
    const isFiltered = this.#view === 'scripts' ? 'query' in filters : Object.keys(filters).length > 0;
    this.#list.show({
      load: (cursor) => load(filters, cursor, this.#choose),
      empty: isFiltered ? 'Nothing matches.' : empty,
    });
  }

  /** @type {Choose} */
  #choose = async (choice) => {
    await recall(choice, this.#connection);
    this.#close();
    this.#terminal.scrollToBottom();
  };
}
