/** This tab's socket. It reconnects by itself, until a refusal that waiting cannot mend. */

import { currentSession, onSessionChange, rememberToken, token } from './address.js';
import { Refusal, askAccess } from './api.js';

/** @import { Access, Frames, Request, Status } from './protocol.js' */

/**
 * @typedef {'lost' | 'full' | 'token' | 'forbidden' | 'revoked' | 'missing' | 'closed'} Cause
 * @typedef {Frames & {bytes: Uint8Array, open: Access, down: {cause: Cause, detail?: string}}} Events
 */

/** A blip should pass unseen, and a restarted server be found within moments. */
const RETRY_MS = { first: 100, longest: 2000 };
/** @type {Record<number, Cause>} By HTTP status or close code. */
const CAUSES = {
  400: 'missing',
  401: 'token',
  403: 'forbidden',
  404: 'missing',
  503: 'full',
  4001: 'revoked',
  4002: 'closed',
};

export class Connection {
  /** @type {Access | undefined} */
  access;
  /** @type {Status | undefined} Known only while connected. */
  status;
  #events = new EventTarget();
  /** @type {WebSocket | undefined} */
  #socket;
  #attempt = new AbortController();
  #retryMs = RETRY_MS.first;

  constructor() {
    this.on('status', (status) => {
      this.status = status;
      this.#retryMs = RETRY_MS.first;
    });
    onSessionChange(() => this.connect());
  }

  get isOwner() {
    return this.access?.role === 'owner';
  }

  get canType() {
    return this.#socket?.readyState === WebSocket.OPEN && this.access?.role !== 'view';
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {(detail: Events[Name]) => void} listener
   */
  on(name, listener) {
    this.#events.addEventListener(name, (event) => listener(/** @type {CustomEvent} */ (event).detail));
  }

  /** @param {Request} request */
  tell(request) {
    this.#send(JSON.stringify(request));
  }

  /**
   * Keys pressed while the socket is down are dropped: later they could land in another program.
   * @param {Uint8Array} bytes
   */
  type(bytes) {
    if (this.canType) this.#send(bytes);
  }

  /** Leaves the present socket, and joins the session that the address names. */
  async connect() {
    this.#attempt.abort();
    this.#socket?.close();
    this.status = undefined;
    const { signal } = (this.#attempt = new AbortController());
    const session = currentSession();
    try {
      const access = await askAccess(session);
      if (!signal.aborted) this.#open(session, access, signal);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      if (!signal.aborted) this.#fail(error.status, error.message);
    }
  }

  /**
   * @param {string} session
   * @param {Access} access
   * @param {AbortSignal} signal
   */
  #open(session, access, signal) {
    rememberToken();
    this.access = access;
    const query = new URLSearchParams({ session, token: token() });
    const socket = (this.#socket = new WebSocket(`${location.origin.replace('http', 'ws')}/ws?${query}`));
    socket.binaryType = 'arraybuffer';
    socket.addEventListener('open', () => this.#emit('open', access), { signal });
    socket.addEventListener('message', ({ data }) => this.#receive(data), { signal });
    socket.addEventListener('close', ({ code }) => this.#fail(code), { signal });
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    if (typeof data !== 'string') return this.#emit('bytes', new Uint8Array(data));
    const frame = JSON.parse(data);
    this.#emit(frame.type, frame);
  }

  /**
   * @param {number} code
   * @param {string} [detail]
   */
  #fail(code, detail) {
    const cause = CAUSES[code] ?? 'lost';
    this.status = undefined;
    this.#emit('down', { cause, detail });
    if (cause !== 'lost' && cause !== 'full') return;
    const { signal } = this.#attempt;
    setTimeout(() => signal.aborted || this.connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }

  /** @param {string | Uint8Array} data */
  #send(data) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} detail
   */
  #emit(name, detail) {
    this.#events.dispatchEvent(new CustomEvent(name, { detail }));
  }
}
