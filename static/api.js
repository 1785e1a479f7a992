/** The server's HTTP routes. */

import { token } from './address.js';

/** @import { Access, Results } from './protocol.js' */

export class Refusal extends Error {
  /**
   * @param {number} status The HTTP status; 0 if there was no answer.
   * @param {string} message
   */
  constructor(status, message) {
    super(message);
    this.status = status;
  }
}

/**
 * @param {string} path
 * @param {RequestInit} [init]
 */
async function request(path, init) {
  const headers = { Authorization: `Bearer ${encodeURIComponent(token())}`, 'Content-Type': 'application/json' };
  const response = await fetch(path, { ...init, headers }).catch(() => {
    throw new Refusal(0, 'The server does not answer.');
  });
  if (response.ok) return response.json();
  // A proxy's error page is not JSON.
  const { error } = await response.json().catch(() => ({}));
  throw new Refusal(response.status, error ?? `The server answered ${response.status}.`);
}

/**
 * @param {string} session
 * @returns {Promise<Access>}
 */
export function askAccess(session) {
  return request(`/access?${new URLSearchParams({ session })}`);
}

/**
 * @template {keyof Results} Tool
 * @param {Tool} tool
 * @param {Record<string, unknown>} args
 * @returns {Promise<Results[Tool]>}
 */
export async function call(tool, args) {
  const body = JSON.stringify({ tool, arguments: args });
  const { is_error, result } = await request('/call', { method: 'POST', body });
  if (is_error) throw new Refusal(200, result.error);
  return result;
}
