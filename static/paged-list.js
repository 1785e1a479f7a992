/** A list that loads more rows as it is scrolled, and can be reloaded without losing the focus or the place. */

import { messageOf } from './format.js';

/**
 * @typedef {{key: string, data: unknown, create: () => HTMLElement}} Item It is drawn again only when `data` changes.
 * @typedef {{items: Item[], next?: string}} Page
 * @typedef {{load: (cursor?: string) => Promise<Page>, empty: string}} RowSource
 */

/** How many more pages a reload reads to reach the last row on show. Past that, the oldest rows drop off the list. */
const MAX_EXTRA_PAGES = 5;

export class PagedList {
  #list;
  #footer;
  /** @type {RowSource | undefined} */
  #source;
  /** @type {Page[]} */
  #pages = [];
  /** @type {Map<string, {json: string, row: HTMLElement}>} */
  #rows = new Map();
  /** Loads run one after another. */
  #queue = Promise.resolve();
  #endWatcher = new IntersectionObserver((entries) => entries.at(-1)?.isIntersecting && this.#loadMore());

  /**
   * @param {HTMLElement} list
   * @param {HTMLElement} footer Follows the list, and says that it is empty, has more rows, or failed to load.
   */
  constructor(list, footer) {
    this.#list = list;
    this.#footer = footer;
  }

  /** Resolves once the loads that have been asked for are drawn. */
  get loaded() {
    return this.#queue;
  }

  /** @param {RowSource} source */
  show(source) {
    this.#source = source;
    return this.#enqueue(async () => {
      this.#pages = [];
      this.#list.parentElement?.scrollTo(0, 0);
      return [await source.load()];
    });
  }

  reload() {
    return this.#enqueue(async (source) => {
      const lastKey = this.#pages.length > 1 ? this.#pages.at(-1)?.items.at(-1)?.key : undefined;
      let page = await source.load();
      const pages = [page];
      while (lastKey && page.next && pages.length < this.#pages.length + MAX_EXTRA_PAGES) {
        if (page.items.some(({ key }) => key === lastKey)) break;
        page = await source.load(page.next);
        pages.push(page);
      }
      return pages;
    });
  }

  #loadMore() {
    return this.#enqueue(async (source) => {
      const next = this.#pages.at(-1)?.next;
      return next ? [...this.#pages, await source.load(next)] : this.#pages;
    });
  }

  /** @param {(source: RowSource) => Promise<Page[]>} load It is skipped, or its result dropped, if the source changes. */
  #enqueue(load) {
    const source = this.#source;
    const run = async () => {
      if (!source || source !== this.#source) return;
      let problem;
      const pages = await load(source).catch((error) => {
        problem = messageOf(error);
        return this.#pages;
      });
      if (source !== this.#source) return;
      this.#pages = pages;
      this.#draw();
      const hasMore = Boolean(pages.at(-1)?.next);
      this.#footer.textContent = problem ?? (hasMore ? 'Loading…' : this.#rows.size ? '' : source.empty);
      // Observing afresh reports the footer again if it is still in sight.
      this.#endWatcher.disconnect();
      if (hasMore && !problem) this.#endWatcher.observe(this.#footer);
    };
    return (this.#queue = this.#queue.then(run));
  }

  #draw() {
    const hadFocus = this.#list.matches(':focus-within');
    const previous = this.#rows;
    this.#rows = new Map();
    for (const { key, data, create } of this.#pages.flatMap(({ items }) => items)) {
      const [json, old] = [JSON.stringify(data), previous.get(key)];
      this.#rows.set(key, old?.json === json ? old : { json, row: create() });
    }
    let focusedKey;
    for (const [key, { row }] of previous) {
      if (row.matches(':focus-within')) focusedKey = key;
      if (row !== this.#rows.get(key)?.row) row.remove();
    }
    // Moving an element would take its focus, so rows that are in place are left alone.
    let position = this.#list.firstElementChild;
    for (const { row } of this.#rows.values()) {
      if (row === position) position = row.nextElementSibling;
      else this.#list.insertBefore(row, position);
    }
    if (!hadFocus || this.#list.matches(':focus-within')) return;
    const successor = this.#rows.get(focusedKey ?? '')?.row ?? this.#list;
    (successor.querySelector('button') ?? this.#list).focus();
  }
}
