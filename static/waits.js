/** Decides which sessions are waiting for the person, steadily enough that their signs do not flash. */

/** @import { Session } from './protocol.js' */

/**
 * @typedef {object} Wait
 * @property {'password' | 'question' | 'exited'} kind
 * @property {string} session
 * @property {number} showAt
 * @property {number} removeAt Infinity while the session still waits.
 * @property {boolean} shown
 * @property {boolean} dismissed
 */

/** The AI answers many questions itself at once, and a restarted shell is soon back. Those need no sign. */
const SHOW_DELAY_MS = { password: 0, question: 1500, exited: 600 };
/** A program that echoes a key, or asks again, stops waiting for a moment. Its sign stays up that long. */
const REMOVE_DELAY_MS = 1500;

export class Waits {
  /** @type {Map<string, Wait>} By session. */
  #waits = new Map();
  #timer = 0;
  #onDue;

  /** @param {() => void} onDue Called when `update` would give another answer. */
  constructor(onDue) {
    this.#onDue = onDue;
  }

  /**
   * Gives the waits to show.
   * @param {Session | undefined} current
   * @param {Session[]} others
   * @param {boolean} known The person knows of any question in the current session, so it never gets a sign.
   */
  update(current, others, known) {
    const now = performance.now();
    const previous = this.#waits;
    this.#waits = new Map();
    for (const session of current ? [current, ...others] : others) {
      const wait = advance(previous.get(session.session), session, session === current, now);
      if (!wait) continue;
      wait.dismissed ||= known && session === current && wait.kind === 'question';
      this.#waits.set(session.session, wait);
    }
    const waits = [...this.#waits.values()];
    const due = Math.min(...waits.flatMap(({ showAt, removeAt }) => [showAt, removeAt]).filter((time) => time > now));
    clearTimeout(this.#timer);
    if (due < Infinity) this.#timer = setTimeout(this.#onDue, Math.ceil(due - now));
    return waits.filter(({ shown, dismissed }) => shown && !dismissed);
  }

  /** @param {Wait} wait */
  dismiss(wait) {
    wait.dismissed = true;
    this.#onDue();
  }
}

/**
 * @param {Wait | undefined} wait What the session was waiting for.
 * @param {Session} session
 * @param {boolean} isCurrent
 * @param {number} now
 * @returns {Wait | undefined}
 */
function advance(wait, session, isCurrent, now) {
  const kind = kindOf(session, isCurrent);
  if (!kind) {
    if (wait?.kind !== 'question' || !session.alive || session.state === 'EXITED') return undefined;
    wait.removeAt = Math.min(wait.removeAt, now + REMOVE_DELAY_MS);
    return now < wait.removeAt ? wait : undefined;
  }
  if (wait?.kind !== kind) {
    wait = {
      kind,
      session: session.session,
      showAt: now + SHOW_DELAY_MS[kind],
      removeAt: 0,
      shown: false,
      dismissed: false,
    };
  }
  wait.removeAt = Infinity;
  wait.shown ||= now >= wait.showAt;
  return wait;
}

/**
 * @param {Session} session
 * @param {boolean} isCurrent
 */
function kindOf({ alive, state, hidden_input }, isCurrent) {
  if (!alive) return isCurrent ? 'exited' : undefined;
  if (hidden_input) return 'password';
  return state === 'AWAITING_INPUT' ? 'question' : undefined;
}
