/** Hands the socket's bytes to xterm.js in order, with flow control. */

import { nextPaint } from './dom.js';

/** @import { Connection } from './connection.js' */
/** @import { Size, Snapshot } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** About a fifth of a second of parsing. Past it, a snapshot brings the tab up to date sooner. */
const PAUSE_BYTES = 2 << 20;
/** A snapshot this long takes more than a frame to parse, so its last screenful is drawn first. */
const PREVIEW_FROM_BYTES = 64 << 10;
/** In xterm.js, a full reset leaves a hidden cursor hidden. */
const RESET = '\x1bc\x1b[?25h';
const LINE_FEED = 10;

/** @typedef {{bytes: Uint8Array, size?: Size}} Chunk With a size, it is a snapshot. */

export class Writer {
  #terminal;
  #connection;
  /** @type {Chunk[]} */
  #queue = [];
  #queuedBytes = 0;
  #busy = false;
  #paused = false;
  /** How far above the end the person had scrolled before the snapshot in hand. */
  #scrolledUp = 0;
  /** @type {Uint8Array | undefined} The snapshot whose last screenful is on show. */
  #previewed;
  /** @type {PromiseWithResolvers<void>} */
  #loaded = Promise.withResolvers();

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    this.#connection = connection;
    connection.on('snapshot', (snapshot) => this.#add(snapshot));
    connection.on('bytes', (bytes) => this.#add({ bytes }));
    connection.on('open', () => {
      this.#paused = false;
      terminal.scrollToBottom();
    });
  }

  /** Resolves once the terminal has had a whole snapshot. */
  get loaded() {
    return this.#loaded.promise;
  }

  /**
   * Empties the terminal, and writes the last screenful of a snapshot.
   * @param {Snapshot} snapshot
   */
  async preview({ bytes, size }) {
    this.#reset(size);
    this.#previewed = bytes;
    // Twice the rows, since a full-screen program's screen follows the main one.
    await this.#write(lastLines(bytes, 2 * size.rows));
  }

  /** @param {Chunk} chunk */
  #add({ bytes, size }) {
    // A snapshot replaces all that came before it.
    if (size) this.#queue = [];
    this.#queuedBytes = size ? 0 : this.#queuedBytes + bytes.length;
    this.#queue.push({ bytes, size });
    if (this.#queuedBytes > PAUSE_BYTES) this.#setPaused(true);
    if (!this.#busy) this.#next();
  }

  #next() {
    const chunk = this.#queue.shift();
    this.#busy = chunk !== undefined;
    if (!chunk) return this.#setPaused(false);
    if (chunk.size) return void this.#redraw({ bytes: chunk.bytes, size: chunk.size }).then(() => this.#next());
    this.#queuedBytes -= chunk.bytes.length;
    // Writing from the callback stays in the time slice that xterm.js is in.
    this.#terminal.write(chunk.bytes, () => this.#next());
  }

  /** @param {Snapshot} snapshot */
  async #redraw(snapshot) {
    const terminal = this.#terminal;
    this.#scrolledUp ||= terminal.buffer.active.baseY - terminal.buffer.active.viewportY;
    if (snapshot.bytes !== this.#previewed) {
      const slow = snapshot.bytes.length > PREVIEW_FROM_BYTES && !document.hidden && !this.#scrolledUp;
      if (slow) await this.preview(snapshot).then(nextPaint);
      else this.#reset(snapshot.size);
    }
    this.#previewed = undefined;
    if (this.#queue[0]?.size) return;
    await this.#write(snapshot.bytes);
    performance.mark('scrollback-ready');
    const end = terminal.buffer.active.baseY;
    // The scrollbar learns of the new lines with the next frame.
    if (this.#scrolledUp) await nextPaint().then(() => terminal.scrollToLine(Math.max(0, end - this.#scrolledUp)));
    this.#scrolledUp = 0;
    this.#loaded.resolve();
  }

  /** @param {Size} size */
  #reset({ cols, rows }) {
    // Resizing an empty terminal has nothing to reflow.
    this.#terminal.write(RESET, () => this.#terminal.resize(cols, rows));
  }

  /** @param {Uint8Array} bytes */
  #write(bytes) {
    return new Promise((resolve) => this.#terminal.write(bytes, () => resolve(undefined)));
  }

  /** @param {boolean} paused */
  #setPaused(paused) {
    if (paused !== this.#paused) this.#connection.send({ type: paused ? 'pause' : 'resume' });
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
