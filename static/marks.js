/** Where each command stands in the scrollback, and what is known about it. */

/** @import { Connection } from './connection.js' */
/** @import { Command } from './protocol.js' */
/** @import { IMarker, Terminal } from './vendor/xterm.js' */

/** @typedef {{id: string, prompt: IMarker, start: IMarker, end?: IMarker}} Mark */

const LABEL_OSC = 7770;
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
      if (terminal.buffer.active.type === 'normal') this.#pin(label);
      return true;
    });
    // A full reset swaps the buffer, and leaves its markers dangling.
    terminal.parser.registerEscHandler({ final: 'c' }, () => {
      this.#marks.clear();
      this.#prompt = undefined;
      return false;
    });
    connection.on('open', () => this.#commands.clear());
    connection.on('commands', ({ commands }) => {
      for (const command of commands) this.#commands.set(command.command_id, command);
      for (const id of oldest(this.#commands)) this.#commands.delete(id);
    });
  }

  /** The commands whose prompts are still in the scrollback, oldest first. */
  list() {
    return [...this.#marks.values()].flatMap(({ id, prompt }) => {
      const command = this.#commands.get(id);
      return command && !prompt.isDisposed ? [{ line: prompt.line, command }] : [];
    });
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
    if (!mark || mark.start.isDisposed) return undefined;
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
  #pin(label) {
    const [kind, id = ''] = label.split(';');
    const here = (offset = 0) => this.#terminal.registerMarker(offset);
    if (kind === 'P') {
      this.#prompt?.dispose();
      this.#prompt = here();
    } else if (kind === 'C') {
      const prompt = this.#prompt?.isDisposed === false ? this.#prompt : here(-1);
      this.#prompt = undefined;
      this.#forget(id);
      this.#marks.set(id, { id, prompt, start: here() });
      for (const old of oldest(this.#marks)) this.#forget(old);
    } else if (kind === 'D') {
      const mark = this.#marks.get(id);
      if (mark) mark.end = here();
    }
  }

  /** @param {string} id */
  #forget(id) {
    const mark = this.#marks.get(id);
    for (const marker of [mark?.prompt, mark?.start, mark?.end]) marker?.dispose();
    this.#marks.delete(id);
  }
}

/**
 * The keys that are over the limit.
 * @param {Map<string, unknown>} map
 */
function oldest(map) {
  return map.size > MAX_COMMANDS ? [...map.keys()].slice(0, -MAX_COMMANDS) : [];
}
