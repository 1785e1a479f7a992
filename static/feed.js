/** Hands the socket's bytes to xterm.js in order, with flow control. */

/** @import { Connection } from './connection.js' */
/** @import { Size } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** About a fifth of a second of parsing. Past it, a snapshot brings the tab up to date sooner. */
const PAUSE_BYTES = 2 << 20;
/** A snapshot this long takes more than a frame to parse, so its last screenful is drawn first. */
const PREVIEW_FROM_BYTES = 64 << 10;
/** A covered window gets no frames, and must not stall. */
const PAINT_WAIT_MS = 250;
/** In xterm.js, a full reset leaves a hidden cursor hidden. */
const RESET = '\x1bc\x1b[?25h';
const LINE_FEED = 10;

/** @typedef {{bytes: Uint8Array, size?: Size}} Piece With a size, it is a snapshot. */

export class Feed {
  #terminal;
  #connection;
  /** @type {Piece[]} */
  #queue = [];
  #queuedBytes = 0;
  /** @type {Size | undefined} Set while a snapshot is on its way. */
  #nextSize;
  #busy = false;
  #paused = false;
  /** How far above the end the person had scrolled before the snapshot in hand. */
  #scrolledUp = 0;
  #onRedrawn;

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   * @param {() => void} onRedrawn Called after each snapshot.
   */
  constructor(terminal, connection, onRedrawn) {
    this.#terminal = terminal;
    this.#connection = connection;
    this.#onRedrawn = onRedrawn;
    connection.on('size', (size) => (this.#nextSize = size));
    connection.on('bytes', (bytes) => this.#add(bytes));
    connection.on('open', () => {
      this.#paused = false;
      terminal.scrollToBottom();
    });
  }

  /** @param {Uint8Array} bytes */
  #add(bytes) {
    const size = this.#nextSize;
    this.#nextSize = undefined;
    // A snapshot replaces all that came before it.
    if (size) this.#queue = [];
    this.#queuedBytes = size ? 0 : this.#queuedBytes + bytes.length;
    this.#queue.push({ bytes, size });
    if (this.#queuedBytes > PAUSE_BYTES) this.#setPaused(true);
    if (!this.#busy) this.#next();
  }

  #next() {
    const piece = this.#queue.shift();
    this.#busy = piece !== undefined;
    if (!piece) return this.#setPaused(false);
    if (piece.size) return void this.#redraw(piece.bytes, piece.size).then(() => this.#next());
    this.#queuedBytes -= piece.bytes.length;
    // Writing from the callback stays in the time slice that xterm.js is in.
    this.#terminal.write(piece.bytes, () => this.#next());
  }

  /**
   * @param {Uint8Array} snapshot
   * @param {Size} size
   */
  async #redraw(snapshot, { cols, rows }) {
    const terminal = this.#terminal;
    /** @param {Uint8Array} bytes */
    const write = (bytes) => new Promise((resolve) => terminal.write(bytes, () => resolve(undefined)));
    this.#scrolledUp ||= terminal.buffer.active.baseY - terminal.buffer.active.viewportY;
    // Resizing an empty terminal has nothing to reflow.
    terminal.write(RESET, () => terminal.resize(cols, rows));
    if (snapshot.length > PREVIEW_FROM_BYTES && !document.hidden && !this.#scrolledUp) {
      // Twice the rows, since a full-screen program's screen follows the main one.
      await write(lastLines(snapshot, 2 * rows));
      await painted();
      if (this.#queue[0]?.size) return;
    }
    await write(snapshot);
    performance.mark('scrollback-ready');
    const end = terminal.buffer.active.baseY;
    // The scrollbar learns of the new lines with the next frame.
    if (this.#scrolledUp) await painted().then(() => terminal.scrollToLine(Math.max(0, end - this.#scrolledUp)));
    this.#scrolledUp = 0;
    this.#onRedrawn();
  }

  /** @param {boolean} paused */
  #setPaused(paused) {
    if (paused !== this.#paused) this.#connection.tell({ type: paused ? 'pause' : 'resume' });
    this.#paused = paused;
  }
}

/**
 * Each line of a snapshot starts with the plain pen, so it can be cut at any line feed.
 * @param {Uint8Array} snapshot
 * @param {number} lines
 */
function lastLines(snapshot, lines) {
  let cut = snapshot.length;
  while (lines-- > 0 && cut > 0) cut = snapshot.lastIndexOf(LINE_FEED, cut - 1);
  return snapshot.subarray(cut + 1);
}

function painted() {
  return new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PAINT_WAIT_MS);
  });
}
