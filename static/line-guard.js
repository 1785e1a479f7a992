/** Keeps a typed line from being split by a lost connection: its second half could run as a command of its own. */

/** A pause this long ends a line, as it does for the server. */
const LINE_PAUSE_MS = 2000;
const [CTRL_C, CTRL_D, ENTER] = [3, 4, 13];

export class LineGuard {
  /** @type {WebSocket | undefined} The socket that has taken every key of the current line. */
  #socket;
  #lineEndsAt = 0;

  /**
   * Whether these keys may be sent. Once one key of a line is dropped, so is the rest of that line.
   * @param {Uint8Array} keys
   * @param {WebSocket | undefined} socket Undefined while disconnected.
   */
  admits(keys, socket) {
    const [now, last] = [performance.now(), keys.at(-1)];
    if (now >= this.#lineEndsAt || last === CTRL_C) this.#socket = socket;
    else if (socket !== this.#socket) this.#socket = undefined;
    this.#lineEndsAt = last === ENTER || last === CTRL_C || last === CTRL_D ? 0 : now + LINE_PAUSE_MS;
    return this.#socket !== undefined;
  }

  endLine() {
    this.#lineEndsAt = 0;
  }
}
