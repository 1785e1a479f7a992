/** The prompt for a call that needs the person's approval. Requests are shown one at a time, oldest first. */

import { linkTo } from './address.js';
import { byId, element } from './dom.js';
import { diffView, exactText, highlightedText } from './exact-text.js';
import { count, hostBadge } from './format.js';
import { closeNotification, notificationOffer, notify } from './notifications.js';
import { announce } from './toast.js';

/** @import { Connection } from './connection.js' */
/** @import { Approval } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** The buttons are disabled this long after a request appears, so that a click meant for something else answers nothing. */
const ENABLE_DELAY_MS = 700;
/** @type {Record<string, string>} */
const WISHES = {
  command: 'run this',
  file: 'write this file',
  input: 'type this into a program',
  session: 'open this session',
  share: 'share a session',
};

const card = byId('approval');
const controls = byId('approval-controls', HTMLFieldSetElement);
const note = byId('approval-note', HTMLInputElement);

/** The prompt never takes the focus, so a key that the person was already typing cannot answer it. */
export class Approvals {
  onChange = () => {};
  #terminal;
  #connection;
  /** @type {Map<string, Approval>} */
  #requests = new Map();
  /** @type {Approval | undefined} */
  #shown;
  #timer = 0;

  /**
   * @param {Terminal} terminal
   * @param {Connection} connection
   */
  constructor(terminal, connection) {
    this.#terminal = terminal;
    this.#connection = connection;
    connection.on('approval', (request) => this.#add(request));
    connection.on('approval_closed', ({ id }) => this.#remove([id]));
    // The server sends those that still wait to each new socket.
    connection.on('open', () => this.#remove([...this.#requests.keys()]));
    connection.on('down', () => this.#remove([...this.#requests.keys()]));
    byId('approval-once').onclick = () => this.#answer({ allow: true });
    byId('approval-always').onclick = () => this.#answer({ allow: true, remember: true });
    byId('approval-form').onsubmit = (event) => {
      event.preventDefault();
      this.#answer({ allow: false, note: note.value.trim() || undefined });
    };
    byId('approval-fold').onclick = () => fold(!card.classList.contains('folded'));
  }

  get count() {
    return this.#requests.size;
  }

  /** Focuses the prompt itself and none of its buttons. False if there is no request. */
  focus() {
    if (card.hidden) return false;
    fold(false);
    byId('approval-body').focus();
    return true;
  }

  /** @param {Approval} request */
  #add(request) {
    if (this.#requests.has(request.id)) return;
    this.#requests.set(request.id, request);
    notify(`approval:${request.id}`, 'Approval needed', headline(request), () => fold(false));
    this.#update();
  }

  /** @param {string[]} ids */
  #remove(ids) {
    for (const id of ids) {
      this.#requests.delete(id);
      closeNotification(`approval:${id}`);
    }
    this.#update();
  }

  /** @param {{allow: boolean, remember?: boolean, note?: string}} answer */
  #answer(answer) {
    if (!this.#shown || controls.disabled) return;
    this.#connection.send({ type: 'approve', id: this.#shown.id, ...answer });
    this.#terminal.focus();
    controls.disabled = true;
  }

  #update() {
    const [oldest] = this.#requests.values();
    byId('approval-queue').textContent = this.count > 1 ? `1 of ${this.count}` : '';
    if (oldest !== this.#shown) this.#show(oldest);
    this.onChange();
  }

  /** @param {Approval | undefined} request */
  #show(request) {
    this.#shown = request;
    // The rest of a note must reach neither the next request nor the shell.
    if (document.activeElement === note) byId('bar').focus();
    else if (card.matches(':focus-within')) this.#terminal.focus();
    clearTimeout(this.#timer);
    controls.disabled = true;
    card.hidden = !request;
    if (!request) return;
    // It stands in the half away from the cursor, and stays there: buttons must not move under the pointer.
    card.classList.toggle('low', this.#terminal.buffer.active.cursorY < this.#terminal.rows / 2);
    draw(request);
    announce(`Approval needed. ${headline(request)}. Control+Shift+A moves there.`);
    this.#timer = setTimeout(() => (controls.disabled = false), ENABLE_DELAY_MS);
  }
}

/** @param {boolean} folded Only the heading shows, so that the terminal behind can be read. */
function fold(folded) {
  card.classList.toggle('folded', folded);
  byId('approval-fold').ariaExpanded = String(!folded);
}

/** @param {Approval} request */
function headline({ client, kind, tool }) {
  return `${client || 'The AI'} wants to ${WISHES[kind] ?? `use ${tool}`}`;
}

/** @param {Approval} request */
function draw(request) {
  const { text, parts, diff, prefixes } = request;
  byId('approval-title').replaceChildren(exactText(headline(request)));
  byId('approval-offer').replaceChildren(...notificationOffer());
  byId('approval-facts').replaceChildren(...facts(request));
  const reasons = new Set((parts.length ? parts : [request]).map(({ reason }) => reason).filter(Boolean));
  byId('approval-reasons').replaceChildren(...[...reasons].map((reason) => element('li', {}, exactText(reason))));
  const partTexts = parts.map((part) => part.text);
  byId('approval-text').replaceChildren(highlightedText(text, partTexts));
  byId('approval-diff').replaceChildren(diff ? diffView(diff) : '');
  const rules = prefixes.flatMap((prefix, index) => [index ? ', ' : '', element('code', {}, exactText(prefix))]);
  byId('approval-always').replaceChildren('Always allow ', ...rules);
  byId('approval-always').hidden = !prefixes.length;
  note.value = '';
  fold(false);
  const body = byId('approval-body');
  body.scrollTop = 0;
  // Blank lines could push the dangerous part out of sight.
  const lines = count(`${text}\n${diff ?? ''}`.trimEnd().split('\n').length, 'line');
  byId('approval-more').textContent = body.scrollHeight > body.clientHeight ? `${lines}: scroll to read it all` : '';
}

/** @param {Approval} request */
function facts({ session, host, cwd, shell, tool }) {
  const link = session && element('a', { href: linkTo(session) }, session);
  return Object.entries({ Session: link, Host: hostBadge(host)[0], Directory: cwd, Shell: shell, Tool: tool }).flatMap(
    ([name, value]) => {
      if (!value) return [];
      const shown = element('dd', {}, typeof value === 'string' ? exactText(value) : value);
      return element('div', {}, element('dt', {}, name), shown);
    },
  );
}
