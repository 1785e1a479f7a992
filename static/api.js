/** The server's HTTP routes. */

import { token } from './address.js';

/** @import { Access, Results } from './protocol.js' */

/** `/access` does no slow work, so a server that takes this long has hung. */
const ACCESS_TIMEOUT_MS = 8000;

export class ApiError extends Error {
  /**
   * @param {number} status The HTTP status; 0 if the server was not reached, and 408 if it did not answer in time.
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
  const response = await fetch(path, { ...init, headers }).catch((error) => {
    throw new ApiError(error.name === 'TimeoutError' ? 408 : 0, 'The server does not answer.');
  });
  if (response.ok) return response.json();
  // A proxy's error page is not JSON.
  const { error } = await response.json().catch(() => ({}));
  throw new ApiError(response.status, error ?? `The server answered ${response.status}.`);
}

/**
 * @param {string} session
 * @returns {Promise<Access>}
 */
export function fetchAccess(session) {
  return request(`/access?${new URLSearchParams({ session })}`, { signal: AbortSignal.timeout(ACCESS_TIMEOUT_MS) });
}

/**
 * @template {keyof Results} Tool
 * @param {Tool} tool
 * @param {Record<string, unknown>} args
 * @param {AbortSignal} [signal]
 * @returns {Promise<Results[Tool]>}
 */
export async function call(tool, args, signal) {
  const body = JSON.stringify({ tool, arguments: args });
  const { is_error, result } = await request('/call', { method: 'POST', body, signal });
  if (is_error) throw new ApiError(200, result.error);
  return result;
}
