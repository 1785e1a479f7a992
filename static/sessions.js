/** The strip of sessions. */

import { MAIN_SESSION, currentSession, linkTo } from './address.js';
import { call } from './api.js';
import { confirmChoice } from './confirm.js';
import { byId, element, icon, iconButton } from './dom.js';
import { sharing, shellName } from './format.js';

/** @import { Connection } from './connection.js' */
/** @import { Session } from './protocol.js' */

const STATE_LABELS = {
  off: 'no shell',
  ready: 'ready',
  running: 'running',
  waiting: 'waiting for input',
  locked: 'waiting for a password',
};

export class Sessions {
  #connection;
  /** @type {Session[]} */
  #sessions = [];
  /** @type {Map<string, HTMLElement>} Kept between draws, so that a change of state takes no focus or click away. */
  #tabs = new Map();

  /** @param {Connection} connection */
  constructor(connection) {
    this.#connection = connection;
    connection.on('sessions', ({ sessions }) => this.#draw(sessions));
    connection.on('status', (status) => connection.isOwner || this.#draw([status]));
    connection.on('down', () => this.#draw([]));
  }

  get names() {
    return this.#sessions.map(({ session }) => session);
  }

  /** @param {-1 | 1} step */
  move(step) {
    const { names } = this;
    const next = names.at((names.indexOf(currentSession()) + step) % names.length);
    if (next) location.hash = linkTo(next);
  }

  /** @param {Session[]} sessions */
  #draw(sessions) {
    this.#sessions = sessions;
    for (const [name, tab] of this.#tabs) {
      if (this.names.includes(name)) continue;
      tab.remove();
      this.#tabs.delete(name);
    }
    for (const session of sessions) {
      const tab = this.#tabs.get(session.session) ?? this.#addTab(session.session);
      const link = /** @type {HTMLElement} */ (tab.firstElementChild);
      const current = session.session === currentSession();
      if (current && !link.ariaCurrent) tab.scrollIntoView({ inline: 'nearest' });
      tab.className = `session ${stateClass(session)}`;
      link.ariaCurrent = current ? 'page' : null;
      const facts = [shellName(session.shell), STATE_LABELS[stateClass(session)], sharing(session).toLowerCase()];
      link.title = link.ariaLabel = `${session.session}: ${facts.filter(Boolean).join(', ')}`;
      link
        .querySelector('.guests')
        ?.replaceChildren(...(session.shared ? [icon('share'), String(session.guests)] : []));
    }
  }

  /** @param {string} name */
  #addTab(name) {
    const state = [element('span', { className: 'dot' }), icon('lock')];
    const labels = [element('span', { className: 'name' }, name), element('span', { className: 'guests' })];
    const tab = element('li', {}, element('a', { href: linkTo(name) }, ...state, ...labels));
    if (this.#connection.isOwner) tab.append(iconButton('close', `Close ${name}`, () => this.#close(name)));
    this.#tabs.set(name, tab);
    return byId('sessions').appendChild(tab);
  }

  /** @param {string} name */
  async #close(name) {
    const warning = 'Its shell ends, with every program that was started there.';
    if (!(await confirmChoice(`Close “${name}”?`, warning, ['Close session']))) return;
    if (name === currentSession()) location.hash = linkTo(this.names.find((other) => other !== name) ?? MAIN_SESSION);
    await call('close_session', { session: name });
  }
}

/** @param {Session} session */
function stateClass({ alive, state, hidden_input }) {
  if (!alive) return 'off';
  if (hidden_input) return 'locked';
  if (state === 'EXITED') return 'ready';
  return state === 'AWAITING_INPUT' ? 'waiting' : 'running';
}
