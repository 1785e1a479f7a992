/** The search field and the filters of the history and the timeline. */

import { byId, element } from './dom.js';

const HOUR_MS = 3_600_000;
const MINUTE_MS = 60_000;

const form = byId('panel-filters', HTMLFormElement);
export const searchField = byId('panel-search', HTMLInputElement);
const who = byId('filter-who', HTMLSelectElement);
const clients = byId('filter-clients', HTMLOptGroupElement);
const session = byId('filter-session', HTMLInputElement);
const period = byId('filter-period', HTMLSelectElement);
const failed = byId('filter-failed', HTMLInputElement);
const [from, to] = [byId('filter-from', HTMLInputElement), byId('filter-to', HTMLInputElement)];

/** @param {() => void} listener */
export function onFilterChange(listener) {
  form.onsubmit = (event) => event.preventDefault();
  form.oninput = () => {
    byId('filter-range').hidden = period.value !== 'range';
    listener();
  };
}

/** The filters that are set, as the tools' arguments. */
export function readFilters() {
  const isClient = who.selectedOptions[0]?.parentElement === clients;
  const all = {
    query: searchField.value.trim(),
    [isClient ? 'client' : 'who']: who.value,
    session: session.value.trim(),
    failed_only: failed.checked,
    ...readPeriod(),
  };
  return Object.fromEntries(Object.entries(all).filter(([, value]) => value));
}

function readPeriod() {
  /** @param {number} time */
  const iso = (time) => (Number.isNaN(time) ? undefined : new Date(time).toISOString());
  // The last minute of a range counts whole.
  if (period.value === 'range')
    return { from_date: iso(Date.parse(from.value)), to_date: iso(Date.parse(to.value) + MINUTE_MS - 1) };
  return period.value ? { from_date: iso(Date.now() - Number(period.value) * HOUR_MS) } : {};
}

/** @param {boolean} offered Only the timeline knows which client made a call. */
export function offerClients(offered) {
  if (!offered && who.selectedOptions[0]?.parentElement === clients) who.value = 'ai';
  clients.hidden = clients.disabled = !offered || !clients.children.length;
}

/** @param {{session?: string, client?: string}[]} rows Their sessions and clients become choices in the filters. */
export function suggestFrom(rows) {
  for (const { session, client } of rows) {
    if (session) addOption(byId('filter-sessions'), session);
    if (client) addOption(clients, client);
  }
}

/**
 * @param {HTMLElement} parent
 * @param {string} value
 */
function addOption(parent, value) {
  const known = [...parent.querySelectorAll('option')].some((option) => option.value === value);
  if (!known) parent.append(element('option', { value }, value));
}
