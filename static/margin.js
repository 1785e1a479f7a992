/** Draws each visible command's mark and outcome, and jumps between commands. */

import { byId, element } from './dom.js';
import { badge, outcome, shorten, summary, outcomeClass } from './format.js';
import { announce } from './toast.js';

/** @import { Connection } from './connection.js' */
/** @import { Marks } from './marks.js' */
/** @import { Command } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** Rows left above a command that is jumped to, so that it is seen in context. */
const CONTEXT_ROWS = 2;
/** A label shares its row with output. */
const MAX_LABEL_PART_CHARACTERS = 30;

export class Margin {
  #terminal;
  #marks;
  #onPick;
  /** @type {string | undefined} The id of the command that was jumped to. */
  #selected;
  /** The drawn rows as JSON, so that a frame that changes nothing touches no element. */
  #drawn = '';

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   * @param {Marks} marks
   * @param {(command: Command, place: DOMRect) => void} onPick
   */
  constructor(terminal, connection, marks, onPick) {
    this.#terminal = terminal;
    this.#marks = marks;
    this.#onPick = onPick;
    terminal.onRender(() => this.#draw());
    terminal.onKey(() => this.#select(undefined));
    connection.on('commands', () => terminal.refresh(0, 0));
  }

  /** @param {-1 | 1} step */
  jump(step) {
    const all = this.#marks.list();
    const { viewportY, baseY } = this.#terminal.buffer.active;
    const current = this.#visible().find(({ command }) => command.command_id === this.#selected);
    const from = current?.line ?? (viewportY === baseY ? Infinity : viewportY);
    const target = step < 0 ? all.findLast(({ line }) => line < from) : all.find(({ line }) => line > from);
    if (target) {
      this.#terminal.scrollToLine(Math.max(0, target.line - CONTEXT_ROWS));
      announce(`${target.command.command}. ${summary(target.command)}`);
    } else if (step > 0) {
      this.#terminal.scrollToBottom();
    }
    if (target || step > 0) this.#select(target?.command.command_id);
  }

  /** Opens the menu of the command that was jumped to, or else of the latest. */
  pick() {
    const selected = this.#marks.list().find(({ command }) => command.command_id === this.#selected);
    const command = selected?.command ?? this.#marks.latest();
    const mark = document.querySelector(selected ? '.selected .mark' : '.command:last-child .mark');
    if (command) this.#onPick(command, (mark ?? byId('status')).getBoundingClientRect());
  }

  /** @param {string | undefined} id */
  #select(id) {
    if (id === this.#selected) return;
    this.#selected = id;
    this.#draw();
  }

  #visible() {
    const { type, viewportY } = this.#terminal.buffer.active;
    if (type !== 'normal') return [];
    return this.#marks.list().filter(({ line }) => line >= viewportY && line < viewportY + this.#terminal.rows);
  }

  #draw() {
    const buffer = this.#terminal.buffer.active;
    const rows = this.#visible().map(({ line, command, erased }) => {
      const text = label(command, erased);
      const selected = command.command_id === this.#selected;
      return { command, text, selected, row: line - buffer.viewportY, drop: this.#roomFor(text, line) };
    });
    const json = JSON.stringify(rows);
    if (json === this.#drawn) return;
    this.#drawn = json;
    byId('marks').replaceChildren(...rows.map((row) => this.#row(row)));
  }

  /**
   * How many rows below `line` a command leaves room for `text` at the right; undefined if it leaves none.
   * @param {string} text
   * @param {number} line
   */
  #roomFor(text, line) {
    const { buffer, cols, rows } = this.#terminal;
    for (let y = line; y < buffer.active.viewportY + rows; y++) {
      const end = buffer.active.getLine(y)?.translateToString(true, cols - text.length - 1);
      if (!end?.trim()) return y - line;
      if (!buffer.active.getLine(y + 1)?.isWrapped) break;
    }
    return undefined;
  }

  /** @param {{command: Command, text: string, row: number, selected: boolean, drop?: number}} place */
  #row({ command, text, row, selected, drop }) {
    const title = summary(command);
    const ariaLabel = `${command.command || 'Command'}. ${title}`;
    const properties = { className: 'mark', tabIndex: -1, title, ariaLabel, ariaHasPopup: 'menu' };
    const mark = element('button', properties, badge(command.source));
    mark.onclick = () => this.#onPick(command, mark.getBoundingClientRect());
    const line = element('div', { className: `command ${outcomeClass(command)}` }, mark);
    if (drop !== undefined) {
      const ending = line.appendChild(element('span', { className: 'outcome', ariaHidden: 'true' }, text));
      ending.style.translate = `0 calc(${drop} * var(--row))`;
    }
    line.classList.toggle('inside', Boolean(command.host));
    line.classList.toggle('selected', selected);
    line.style.top = `calc(${row} * var(--row))`;
    return line;
  }
}

/**
 * The text at the right of a command's row.
 * @param {Command} command
 * @param {boolean} erased The command's own line is gone, so the label names it.
 */
function label(command, erased) {
  const name = erased ? shorten(command.command, MAX_LABEL_PART_CHARACTERS) : '';
  return [name, command.host && `on ${shorten(command.host, MAX_LABEL_PART_CHARACTERS)}`, outcome(command)]
    .filter(Boolean)
    .join(' · ');
}
