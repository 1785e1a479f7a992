/** Keeps an open view current. */

import { call } from './api.js';

/** A busy AI changes the record many times a second, and each reload is a search. */
const MIN_INTERVAL_MS = 250;
/** After a failure, and while the tab is hidden: a browser has only six connections to a host for all its tabs. */
const RETRY_MS = 1000;

/** @param {number} ms */
export const delay = (ms) => new Promise((resolve) => setTimeout(resolve, ms));

/**
 * Calls `reload` after each change of the history, the timeline or the scripts, until the signal is aborted.
 * @param {() => Promise<unknown>} reload
 * @param {AbortSignal} signal
 */
export async function followChanges(reload, signal) {
  let revision = 0;
  while (!signal.aborted) {
    const latest = document.hidden
      ? undefined
      : await call('wait_for_change', { revision }, signal).catch(() => undefined);
    if (!latest) {
      // A restarted server counts afresh.
      revision = 0;
      await delay(RETRY_MS);
    } else if (latest.revision !== revision) {
      revision = latest.revision;
      const started = performance.now();
      await reload();
      // A slow search is repeated less often.
      await delay(Math.max(MIN_INTERVAL_MS, performance.now() - started));
    }
  }
}
