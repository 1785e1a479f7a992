/** Asks for the size that fills this window, and fits whatever size the terminal really has into it. */

import { byId } from './dom.js';
import { SCROLLBAR_PX, fontFor } from './font.js';

/** @import { Connection } from './connection.js' */
/** @import { Size } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** Cell widths. Text shrinks by itself as far as `legible`; past that, the terminal scrolls. */
const CELL_PX = { min: 4, legible: 6, usual: 8, max: 24 };
/** What the server accepts. */
const COLS = { min: 10, max: 500 };
const ROWS = { min: 2, max: 200 };
/** Each resize costs every tab a snapshot, so wait for a drag to pause. */
const RESIZE_DEBOUNCE_MS = 100;
/** A cursor that moves this soon after a key is taken to follow the typing. */
const ECHO_MS = 500;

/**
 * @param {number} value
 * @param {{min: number, max: number}} range
 */
const clamp = (value, { min, max }) => Math.max(min, Math.min(max, Math.floor(value)));

export class Fit {
  #terminal;
  #connection;
  #frame = byId('frame');
  /** The person's choice of cell width, which is never shrunk; 0 if there is none. */
  #chosen = Number(localStorage.getItem('cell-width')) || 0;
  #cellPx = CELL_PX.usual;
  /** @type {Size | undefined} The latest size that the server gave, or that this tab asked for. */
  #expected;
  #timer = 0;
  #typedAt = -Infinity;
  #cell = { width: 0, height: 0 };

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    this.#connection = connection;
    this.#scale();
    connection.on('open', () => (this.#expected = undefined));
    connection.on('size', (size) => {
      const joined = !this.#expected;
      this.#expected = size;
      if (joined && !document.hidden) this.#requestSize();
    });
    addEventListener('focus', () => this.#requestSize());
    addEventListener('resize', () => this.#refit());
    terminal.onResize(() => this.#scale());
    terminal.onKey(() => this.#requestSize());
    terminal.onData(() => {
      this.#typedAt = performance.now();
      this.#followCursor();
    });
    terminal.onCursorMove(() => this.#followCursor());
  }

  /**
   * Scrolls a terminal that is wider than the window by half a window. False if it all fits.
   * @param {-1 | 1} step
   */
  scrollSideways(step) {
    const frame = this.#frame;
    frame.scrollLeft += (step * frame.clientWidth) / 2;
    return frame.scrollWidth > frame.clientWidth;
  }

  /** Brings the selection into the window, if the terminal is larger than that. */
  revealSelection() {
    const range = this.#terminal.getSelectionPosition();
    if (!range) return;
    const { start, end } = range;
    const [frame, { width }] = [this.#frame, this.#cell];
    const right = (end.y === start.y ? end.x : this.#terminal.cols) * width;
    frame.scrollLeft = Math.min(start.x * width, Math.max(right - this.#available().width, frame.scrollLeft));
    this.#revealRow(start.y - this.#terminal.buffer.active.viewportY);
  }

  /** @param {-1 | 0 | 1} step 0 goes back to the automatic size. */
  zoom(step) {
    this.#chosen = step && clamp((this.#chosen || this.#cellPx) + step, CELL_PX);
    localStorage.setItem('cell-width', String(this.#chosen));
    this.#refit();
  }

  #refit() {
    this.#scale();
    clearTimeout(this.#timer);
    this.#timer = setTimeout(() => document.hidden || this.#requestSize(), RESIZE_DEBOUNCE_MS);
  }

  /** The tab that is being used sets the size for all. */
  #requestSize() {
    if (!this.#connection.canType || !this.#expected) return;
    const room = this.#available();
    const fitting = room.width / fontFor(this.#chosen || CELL_PX.usual).width;
    const cols = clamp(Math.max(fitting, this.#connection.access?.min_cols ?? 0), COLS);
    const cell = fontFor(this.#widestCell({ cols, rows: 0 }));
    const sidewaysBar = cols * cell.width > room.width ? SCROLLBAR_PX : 0;
    const rows = clamp((room.height - sidewaysBar) / cell.height, ROWS);
    if (cols === this.#expected.cols && rows === this.#expected.rows) return;
    this.#expected = { cols, rows };
    this.#connection.send({ type: 'resize', cols, rows });
  }

  #scale() {
    this.#cellPx = this.#widestCell(this.#terminal);
    const { fontSize, width, height } = fontFor(this.#cellPx);
    this.#cell = { width, height };
    this.#terminal.options.fontSize = fontSize;
    this.#frame.style.setProperty('--row', `${height}px`);
    this.#frame.style.setProperty('--screen-width', `${Math.floor(this.#terminal.cols * width) + SCROLLBAR_PX}px`);
    this.#followCursor();
  }

  /** @param {Size} size */
  #widestCell({ cols, rows }) {
    if (this.#chosen) return this.#chosen;
    const room = this.#available();
    for (let cellPx = CELL_PX.usual; cellPx > CELL_PX.legible; cellPx--) {
      const { width, height } = fontFor(cellPx);
      if (cols * width <= room.width && rows * height <= room.height) return cellPx;
    }
    return CELL_PX.legible;
  }

  #available() {
    const { offsetWidth, offsetHeight } = this.#frame;
    return { width: offsetWidth - byId('margin').offsetWidth - SCROLLBAR_PX, height: offsetHeight };
  }

  /** Keeps the cursor in sight when the terminal is larger than the window. Output alone never scrolls it sideways. */
  #followCursor() {
    if (!this.#terminal.element) return;
    const { cursorX, cursorY } = this.#terminal.buffer.active;
    this.#revealRow(cursorY);
    if (performance.now() - this.#typedAt >= ECHO_MS) return;
    this.#frame.scrollLeft = (cursorX + 1) * this.#cell.width - this.#available().width;
  }

  /** @param {number} row */
  #revealRow(row) {
    const [frame, { height }] = [this.#frame, this.#cell];
    frame.scrollTop = Math.max((row + 1) * height - frame.clientHeight, Math.min(row * height, frame.scrollTop));
  }
}
