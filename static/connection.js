/** This tab's socket. It reconnects by itself, unless the server refuses it for good. */

import { currentSession, onSessionChange, rememberToken, token } from './address.js';
import { ApiError, fetchAccess } from './api.js';
import { Heartbeat } from './heartbeat.js';
import { LineGuard } from './line-guard.js';

/** @import { Access, Frames, Request, Size, Snapshot, Status } from './protocol.js' */

/**
 * @typedef {'lost' | 'hung' | 'full' | 'token' | 'forbidden' | 'revoked' | 'missing' | 'closed'} Cause
 * @typedef {{cause: Cause, detail?: string}} Outage
 * @typedef {Frames & {snapshot: Snapshot, bytes: Uint8Array, open: Access, down: Outage, dropped: undefined}} Events
 */

/** Quick at first, so that a brief drop goes unnoticed; a restarted server is found within two seconds. */
const RETRY_MS = { first: 100, longest: 2000 };
/** @type {Record<number, Cause>} By HTTP status or close code. */
const CAUSES = {
  400: 'missing',
  401: 'token',
  403: 'forbidden',
  404: 'missing',
  408: 'hung',
  503: 'full',
  4001: 'revoked',
  4002: 'closed',
};

/** @type {Cause[]} */
const RETRIED = ['lost', 'hung', 'full'];

export class Connection {
  /** @type {Access | undefined} */
  access;
  /** @type {Status | undefined} Known only while connected. */
  status;
  #events = new EventTarget();
  /** @type {WebSocket | undefined} */
  #socket;
  #attempt = new AbortController();
  #heartbeat = new Heartbeat();
  #lineGuard = new LineGuard();
  #retryMs = RETRY_MS.first;
  /** @type {Size | undefined} Set while a snapshot is on its way. */
  #nextSize;
  /** @type {Event[] | undefined} Events that wait for `release`. */
  #held = [];
  /** @type {PromiseWithResolvers<Snapshot | undefined>} */
  #first = Promise.withResolvers();

  constructor() {
    this.on('status', (status) => {
      this.status = status;
      this.#retryMs = RETRY_MS.first;
    });
    this.on('down', () => (this.status = undefined));
    this.on('pong', () => this.#heartbeat.notePong());
    onSessionChange(() => {
      this.#lineGuard.endLine();
      this.connect();
    });
  }

  get isOwner() {
    return this.access?.role === 'owner';
  }

  get canType() {
    return this.#socket?.readyState === WebSocket.OPEN && this.access !== undefined && this.access.role !== 'view';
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
  send(request) {
    this.#transmit(JSON.stringify(request));
  }

  /**
   * Keys pressed while the socket is down are dropped: later they could land in another program.
   * @param {Uint8Array} bytes
   */
  type(bytes) {
    if (this.#lineGuard.admits(bytes, this.canType ? this.#socket : undefined)) this.#transmit(bytes);
    else this.#emit('dropped', undefined);
  }

  /** Connects, and gives the first snapshot, or nothing if that fails. No listener is called until `release`. */
  start() {
    this.connect();
    return this.#first.promise;
  }

  /** Dispatches the held events in order. Later ones are dispatched as they happen. */
  release() {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const event of held) this.#events.dispatchEvent(event);
  }

  /** Leaves the present socket, and joins the session that the address names. */
  async connect() {
    const signal = this.#disconnect();
    const session = currentSession();
    const admitted = this.#checkAccess(session, signal);
    // Only the first attempt does not wait for the answer, since a browser holds back sockets that keep failing.
    if (this.#socket && !(await admitted)) return;

    const query = new URLSearchParams({ session, token: token() });
    const socket = (this.#socket = new WebSocket(`${location.origin.replace('http', 'ws')}/ws?${query}`));
    /** @param {(access: Access) => void} act */
    const ifAdmitted = (act) => admitted.then((access) => access && !signal.aborted && act(access));
    socket.binaryType = 'arraybuffer';
    socket.onopen = () => ifAdmitted((access) => this.#emit('open', access));
    socket.onmessage = ({ data }) => ifAdmitted(() => this.#receive(data));
    socket.onclose = ({ code }) => ifAdmitted(() => this.#fail(code));
    this.#heartbeat.watch(socket, signal, () => this.#fail(408));
  }

  /** Ends the present attempt, and gives the signal that will end the next. */
  #disconnect() {
    this.#attempt.abort();
    this.#socket?.close();
    this.status = undefined;
    return (this.#attempt = new AbortController()).signal;
  }

  /**
   * Gives what this tab may do, or nothing if it is refused or has moved on.
   * @param {string} session
   * @param {AbortSignal} signal
   */
  async #checkAccess(session, signal) {
    try {
      const access = await fetchAccess(session);
      if (signal.aborted) return undefined;
      rememberToken();
      return (this.access = access);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (!signal.aborted) this.#fail(error.status, error.message);
      return undefined;
    }
  }

  /** @param {string | ArrayBuffer} data */
  #receive(data) {
    if (typeof data === 'string') {
      const frame = JSON.parse(data);
      if (frame.type === 'size') this.#nextSize = frame;
      return this.#emit(frame.type, frame);
    }
    if (!this.#nextSize) return this.#emit('bytes', new Uint8Array(data));
    const snapshot = { bytes: new Uint8Array(data), size: this.#nextSize };
    this.#nextSize = undefined;
    this.#first.resolve(snapshot);
    this.#emit('snapshot', snapshot);
  }

  /**
   * @param {number} code An HTTP status or a close code.
   * @param {string} [detail]
   */
  #fail(code, detail) {
    const cause = CAUSES[code] ?? 'lost';
    const signal = this.#disconnect();
    this.#first.resolve(undefined);
    this.#emit('down', { cause, detail });
    if (!RETRIED.includes(cause)) return;
    setTimeout(() => signal.aborted || this.connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, RETRY_MS.longest);
  }

  /** @param {string | Uint8Array} data */
  #transmit(data) {
    if (this.#socket?.readyState === WebSocket.OPEN) this.#socket.send(data);
  }

  /**
   * @template {keyof Events} Name
   * @param {Name} name
   * @param {Events[Name]} detail
   */
  #emit(name, detail) {
    const event = new CustomEvent(name, { detail });
    if (this.#held) this.#held.push(event);
    else this.#events.dispatchEvent(event);
  }
}
