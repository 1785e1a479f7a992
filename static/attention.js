/** Says when the terminal needs the person: in a sign over it, and in the tab's title and icon. */

import { currentSession } from './address.js';
import { byId, element, icon } from './dom.js';

/** @import { Connection } from './connection.js' */
/** @import { Session, Status } from './protocol.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** @typedef {{kind: string, title: string, advice: string}} Need */

/** The AI answers most prompts itself within moments, and a new shell starts as soon. Those need no sign. */
const PATIENCE_MS = 600;
/** With this many rows under the cursor, the sign stands there and covers nothing. */
const SIGN_ROWS = 5;

/**
 * @param {Terminal} terminal
 * @param {Connection} connection
 */
export function watchForNeeds(terminal, connection) {
  const sign = byId('sign');
  /** @type {Session[]} */
  let sessions = [];
  let timer = 0;

  /** @param {Need} [need] */
  const show = (need) => {
    const place = `${currentSession()} · pwsh-terminal`;
    document.title = need ? `${need.kind === 'lock' ? '🔒' : '●'} ${need.title} · ${place}` : place;
    byId('favicon', HTMLLinkElement).href = import.meta.resolve(need ? './icon-waiting.svg' : './icon.svg');
    sign.className = need?.kind ?? '';
    sign.replaceChildren(...(need ? [icon(need.kind), element('b', {}, need.title), need.advice] : []));
    dodgeCursor();
  };
  const dodgeCursor = () => {
    const rowsBelow = terminal.rows - 1 - terminal.buffer.active.cursorY;
    if (sign.hasChildNodes()) sign.classList.toggle('low', rowsBelow >= SIGN_ROWS);
  };
  const update = () => {
    const { status, canType } = connection;
    const need = status && canType ? findNeed(status, sessions, terminal) : undefined;
    clearTimeout(timer);
    if (!need || need.kind === 'lock') return show(need);
    if (!sign.classList.contains(need.kind)) show();
    timer = setTimeout(show, PATIENCE_MS, need);
  };

  connection.on('status', update);
  connection.on('down', update);
  connection.on('sessions', (frame) => {
    sessions = frame.sessions;
    update();
  });
  terminal.buffer.onBufferChange(update);
  terminal.onRender(dodgeCursor);
}

/**
 * @param {Status} status
 * @param {Session[]} sessions
 * @param {Terminal} terminal
 * @returns {Need | undefined}
 */
function findNeed(status, sessions, terminal) {
  if (status.hidden_input) {
    return { kind: 'lock', title: 'Password needed', advice: 'Type it here. Your keys do not go to the AI.' };
  }
  const other = sessions.find(({ session, hidden_input }) => hidden_input && session !== status.session);
  if (other) return { kind: 'lock', title: `Password needed in ${other.session}`, advice: 'Open that session.' };
  if (!status.alive) return { kind: 'power', title: 'The shell has exited', advice: 'Press any key for a new one.' };
  // People know about the prompts of their own programs, and an editor is always waiting.
  const asks = status.state === 'AWAITING_INPUT' && status.running?.source === 'ai';
  if (asks && terminal.buffer.active.type === 'normal') {
    return { kind: 'keyboard', title: 'Waiting for input', advice: 'You or the AI can answer.' };
  }
  return undefined;
}
