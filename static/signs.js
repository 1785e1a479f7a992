/** Shows what waits for the person: as signs over the terminal, in the tab's title and icon, and in notifications. */

import { currentSession, linkTo } from './address.js';
import { byId, element, icon, iconButton } from './dom.js';
import { closeNotification, notificationOffer, notify } from './notifications.js';
import { Waits } from './waits.js';

/** @import { Approvals } from './approvals.js' */
/** @import { Connection } from './connection.js' */
/** @import { Session } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */
/** @import { Wait } from './waits.js' */

/** With this many rows under the cursor for each sign, the signs stand there and cover nothing. */
const ROWS_PER_SIGN = 5;
const ICONS = { password: 'lock', question: 'keyboard', exited: 'power' };

export class Signs {
  #terminal;
  #connection;
  #approvals;
  #waits = new Waits(() => this.#update());
  /** @type {Session[]} */
  #sessions = [];
  /** @type {Map<string, HTMLElement>} By their text, and kept between draws, so that no click is lost. */
  #signs = new Map();

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   * @param {Approvals} approvals
   */
  constructor(terminal, connection, approvals) {
    this.#terminal = terminal;
    this.#connection = connection;
    this.#approvals = approvals;
    connection.on('status', () => this.#update());
    connection.on('sessions', ({ sessions }) => this.#update(sessions));
    connection.on('down', () => this.#update([]));
    approvals.onChange = () => this.#update();
    terminal.buffer.onBufferChange(() => this.#update());
    terminal.onRender(() => this.#avoidCursor());
  }

  #update(sessions = this.#sessions) {
    this.#sessions = sessions;
    const { status, access } = this.#connection;
    const others = sessions.filter(({ session }) => session !== status?.session);
    // People know about the prompts of programs that they are using, and an editor is always waiting.
    const inUse = status?.running?.source === 'person' && document.hasFocus();
    const known = inUse || this.#terminal.buffer.active.type === 'alternate';
    const waits = this.#waits.update(access?.role === 'view' ? undefined : status, others, known);
    this.#draw(waits);
    showInTab(waits, this.#approvals.count);
  }

  /** @param {Wait[]} waits */
  #draw(waits) {
    const wanted = new Map(waits.map((wait) => [describe(wait).title, wait]));
    for (const [title, sign] of this.#signs) {
      if (wanted.has(title)) continue;
      sign.remove();
      this.#signs.delete(title);
      closeNotification(sign.dataset.tag ?? '');
    }
    for (const [title, wait] of wanted) {
      if (!this.#signs.has(title)) this.#signs.set(title, byId('sign').appendChild(this.#createSign(wait)));
    }
    this.#avoidCursor();
  }

  /** @param {Wait} wait */
  #createSign(wait) {
    const { title, advice } = describe(wait);
    const open = () => {
      if (wait.session !== currentSession()) location.hash = linkTo(wait.session);
      this.#terminal.scrollToBottom();
      this.#terminal.focus();
    };
    const dismiss = () => {
      this.#waits.dismiss(wait);
      this.#terminal.focus();
    };
    const link = element(
      'button',
      { className: 'open', onclick: open },
      icon(ICONS[wait.kind]),
      element('b', {}, title),
      advice,
    );
    const sign = element('div', { className: wait.kind }, link);
    sign.classList.toggle('here', wait.session === currentSession());
    if (wait.kind !== 'exited') {
      sign.dataset.tag = `${wait.kind}:${wait.session}`;
      notify(sign.dataset.tag, title, `Session ${wait.session}`, open);
      sign.append(...notificationOffer());
    }
    sign.append(iconButton('close', 'Hide this sign', dismiss));
    return sign;
  }

  #avoidCursor() {
    if (!this.#signs.size) return;
    const rowsBelow = this.#terminal.rows - 1 - this.#terminal.buffer.active.cursorY;
    byId('sign').classList.toggle('low', rowsBelow >= ROWS_PER_SIGN * this.#signs.size);
  }
}

/** @param {Wait} wait */
function describe({ kind, session }) {
  if (kind === 'exited') return { title: 'The shell has exited', advice: 'Press any key for a new one.' };
  const title = kind === 'password' ? 'Password needed' : 'Waiting for input';
  if (session !== currentSession()) return { title: `${title} in ${session}`, advice: 'Open that session' };
  return {
    title,
    advice: kind === 'password' ? 'Type it here. Your keys do not go to the AI.' : 'You or the AI can answer.',
  };
}

/**
 * @param {Wait[]} waits
 * @param {number} approvals
 */
function showInTab(waits, approvals) {
  const first = waits.find(({ kind }) => kind === 'password') ?? waits[0];
  const waiting = first && `${first.kind === 'password' ? '🔒' : '●'} ${describe(first).title}`;
  const alert = approvals ? '● Approval needed' : waiting;
  document.title = [alert, currentSession(), 'pwsh-terminal'].filter(Boolean).join(' · ');
  byId('favicon', HTMLLinkElement).href = import.meta.resolve(alert ? './icon-waiting.svg' : './icon.svg');
}
