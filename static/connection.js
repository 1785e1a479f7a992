/** This tab's socket. It reconnects by itself, until a refusal that waiting cannot mend. */

import { currentSession, onSessionChange, rememberToken, token } from './address.js';
import { Refusal, askAccess } from './api.js';

/** @import { Access, Frames, Request, Size, Snapshot, Status } from './protocol.js' */

/**
 * @typedef {'lost' | 'full' | 'token' | 'forbidden' | 'revoked' | 'missing' | 'closed'} Cause
 * @typedef {{cause: Cause, detail?: string}} Outage
 * @typedef {Frames & {snapshot: Snapshot, bytes: Uint8Array, open: Access, down: Outage}} Events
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
  /** @type {Size | undefined} Set while a snapshot is on its way. */
  #nextSize;
  /** @type {Event[] | undefined} What has happened so far, until it is released. */
  #held = [];
  /** @type {PromiseWithResolvers<Snapshot | undefined>} */
  #first = Promise.withResolvers();

  constructor() {
    this.on('status', (status) => {
      this.status = status;
      this.#retryMs = RETRY_MS.first;
    });
    this.on('down', () => (this.status = undefined));
    onSessionChange(() => this.connect());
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

  /** Connects, and gives the first snapshot, or nothing if that fails. No listener is called until `release`. */
  start() {
    this.connect();
    return this.#first.promise;
  }

  /** Tells the listeners all that has happened, in order, and from then on each thing as it happens. */
  release() {
    const held = this.#held ?? [];
    this.#held = undefined;
    for (const event of held) this.#events.dispatchEvent(event);
  }

  /** Leaves the present socket, and joins the session that the address names. */
  async connect() {
    this.#attempt.abort();
    this.#socket?.close();
    this.status = undefined;
    const { signal } = (this.#attempt = new AbortController());
    const session = currentSession();
    const admitted = this.#ask(session, signal);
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
  }

  /**
   * Gives what this tab may do, or nothing if it is refused or has moved on.
   * @param {string} session
   * @param {AbortSignal} signal
   */
  async #ask(session, signal) {
    try {
      const access = await askAccess(session);
      if (signal.aborted) return undefined;
      rememberToken();
      return (this.access = access);
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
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
   * @param {number} code
   * @param {string} [detail]
   */
  #fail(code, detail) {
    const cause = CAUSES[code] ?? 'lost';
    this.#first.resolve(undefined);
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
    const event = new CustomEvent(name, { detail });
    if (this.#held) this.#held.push(event);
    else this.#events.dispatchEvent(event);
  }
}
