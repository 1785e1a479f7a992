/** Where each command stands in the scrollback, and what is known about it. */

/** @import { Connection } from './connection.js' */
/** @import { Command } from './protocol.js' */
/** @import { IMarker, Terminal } from './vendor/xterm.js' */

/**
 * @typedef {object} Mark
 * @property {string} id
 * @property {IMarker} [prompt] Missing or disposed once the line has been erased or has left the scrollback.
 * @property {IMarker} [start]
 * @property {IMarker} [end]
 * @property {IMarker} [aboveCleared] The last line that was left when the command cleared the screen.
 */

const LABEL_OSC = 7770;
const ERASE_SCREEN = 2;
/** xterm.js visits every marker for each line that scrolls away. */
const MAX_COMMANDS = 1000;

export class Marks {
  #terminal;
  /** @type {Map<string, Mark>} */
  #marks = new Map();
  /** @type {Map<string, Command>} */
  #commands = new Map();
  /** @type {IMarker | undefined} The prompt that no command has claimed yet. */
  #prompt;

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    terminal.parser.registerOscHandler(LABEL_OSC, (label) => {
      if (terminal.buffer.active.type === 'normal') this.#addMarker(label);
      return true;
    });
    // A full reset swaps the buffer, and leaves its markers dangling.
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.#marks.clear();
      this.#prompt = undefined;
      return false;
    });
    terminal.parser.registerCsiHandler({ final: 'J' }, ([mode]) => {
      if (mode === ERASE_SCREEN && terminal.buffer.active.type === 'normal') this.#noteClear();
      return false;
    });
    connection.on('open', () => this.#commands.clear());
    connection.on('commands', ({ commands }) => {
      for (const command of commands) this.#commands.set(command.command_id, command);
      for (const id of oldest(this.#commands)) this.#commands.delete(id);
    });
  }

  /** The commands that are still in the scrollback, oldest first. `erased`: the command's own line is gone. */
  list() {
    /** @type {Map<number, {line: number, command: Command, erased: boolean}>} */
    const byLine = new Map();
    let previousEnd = 0;
    for (const { id, prompt, end, aboveCleared } of this.#marks.values()) {
      const command = this.#commands.get(id);
      const erased = !isLive(prompt);
      if (command && (!erased || isLive(end) || (command.running && !end))) {
        const firstOutputLine = isLive(aboveCleared) ? aboveCleared.line + 1 : previousEnd;
        const line = isLive(prompt) ? prompt.line : firstOutputLine;
        byLine.set(line, { line, command, erased });
      }
      if (isLive(end)) previousEnd = end.line;
    }
    return [...byLine.values()];
  }

  /** The command that started last. */
  latest() {
    return [...this.#commands.values()].at(-1);
  }

  /**
   * A command's output, as far as the scrollback shows it.
   * @param {string} id
   */
  shownOutput(id) {
    const mark = this.#marks.get(id);
    if (!mark || !isLive(mark.start)) return undefined;
    const buffer = this.#terminal.buffer.normal;
    const end = mark.end?.line ?? buffer.length;
    let text = '';
    for (let y = mark.start.line; y < end; y++) {
      const goesOn = buffer.getLine(y + 1)?.isWrapped;
      text += buffer.getLine(y)?.translateToString(true) + (goesOn ? '' : '\n');
    }
    return text.trimEnd();
  }

  /** @param {string} label */
  #addMarker(label) {
    const [kind, id = ''] = label.split(';');
    if (kind === 'P') {
      this.#prompt?.dispose();
      this.#prompt = this.#markLineStart(0);
    } else if (kind === 'C') {
      const prompt = isLive(this.#prompt) ? this.#prompt : this.#markLineStart(-1);
      this.#prompt = undefined;
      this.#forget(id);
      this.#marks.set(id, { id, prompt, start: this.#markLineStart(0) });
    } else if (kind === 'D') {
      // A snapshot holds only the end of a command that cleared the screen.
      this.#marks.set(id, { ...this.#marks.get(id), id, end: this.#markLineStart(0) });
    }
    for (const old of oldest(this.#marks)) this.#forget(old);
  }

  /**
   * Marks the first row of a wrapped line. A snapshot puts a label after its line's text, which can be rows further down.
   * @param {number} offset Rows from the cursor.
   */
  #markLineStart(offset) {
    const buffer = this.#terminal.buffer.active;
    const cursorLine = buffer.baseY + buffer.cursorY;
    let line = Math.max(0, cursorLine + offset);
    while (line > 0 && buffer.getLine(line)?.isWrapped) line--;
    return this.#terminal.registerMarker(line - cursorLine);
  }

  #noteClear() {
    const { baseY, cursorY } = this.#terminal.buffer.active;
    const running = [...this.#marks.values()].at(-1);
    if (!running || running.end || baseY === 0) return;
    running.aboveCleared?.dispose();
    running.aboveCleared = this.#terminal.registerMarker(-cursorY - 1);
  }

  /** @param {string} id */
  #forget(id) {
    const mark = this.#marks.get(id);
    for (const marker of [mark?.prompt, mark?.start, mark?.end, mark?.aboveCleared]) marker?.dispose();
    this.#marks.delete(id);
  }
}

/**
 * @param {IMarker | undefined} marker
 * @returns {marker is IMarker}
 */
function isLive(marker) {
  return marker?.isDisposed === false;
}

/**
 * The keys that are over the limit.
 * @param {Map<string, unknown>} map
 */
function oldest(map) {
  return map.size > MAX_COMMANDS ? [...map.keys()].slice(0, -MAX_COMMANDS) : [];
}
