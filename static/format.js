/** Facts about commands, and errors, as short text. */

import { element, icon } from './dom.js';

/** @import { Command, HistoryRow, Session, Source, TimelineRow } from './protocol.js' */

/** @param {number} ms */
export function duration(ms) {
  if (ms < 1) return '<1 ms';
  if (ms < 1000) return `${Math.round(ms)} ms`;
  return ms < 10_000 ? `${(Math.floor(ms / 100) / 10).toFixed(1)} s` : clock(ms);
}

/** @param {number} ms */
export function clock(ms) {
  const seconds = Math.floor(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 1) return `${seconds} s`;
  return minutes < 60 ? `${minutes} min ${seconds % 60} s` : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/**
 * @param {number} number
 * @param {string} noun
 */
export function count(number, noun) {
  return `${number.toLocaleString('en')} ${noun}${number === 1 ? '' : 's'}`;
}

/** @param {string} [time] In RFC 3339. */
export function timestamp(time) {
  if (!time) return '';
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  return date.toLocaleString([], { dateStyle: today ? undefined : 'medium', timeStyle: 'medium' });
}

/** @param {Pick<Command, 'running' | 'exit_code' | 'duration_ms' | 'status'>} command */
export function outcome({ running, exit_code, duration_ms, status }) {
  if (running) return 'running';
  const withoutCode = status?.replace('_', ' ') ?? 'interrupted';
  const ending = exit_code === null || status === 'timed_out' ? withoutCode : `exit ${exit_code}`;
  return duration_ms === null ? ending : `${ending} · ${duration(duration_ms)}`;
}

/** @param {TimelineRow} row */
export function callOutcome({ state, exit_code = null, duration_ms = null }) {
  return outcome({ running: state === 'running', exit_code, duration_ms, status: state });
}

/**
 * @param {HistoryRow} row
 * @returns {Command}
 */
export function commandOf({ command_id, command_text, source, host, status, exit_code = null, duration_ms = null }) {
  return {
    command_id,
    command: command_text,
    source,
    host,
    status,
    running: status === 'running',
    exit_code,
    duration_ms,
  };
}

/** @param {Command} command */
export function outcomeClass({ running, exit_code }) {
  if (running) return 'running';
  return exit_code === 0 ? 'succeeded' : 'failed';
}

/** @param {Source} source */
export function author(source) {
  return source === 'ai' ? 'the AI' : 'a person';
}

/** @param {Command} command */
export function summary(command) {
  return `Run by ${author(command.source)}${command.host ? ` on ${command.host}` : ''} · ${outcome(command)}`;
}

/** @param {Source} source */
export function badge(source) {
  const properties = { className: `badge ${source}`, role: 'img', ariaLabel: `Run by ${author(source)}` };
  return element('span', properties, source === 'ai' ? 'AI' : icon('person'));
}

/** @param {string | null} [host] Where a command ran, if not in the session's own shell. */
export function hostBadge(host) {
  return host
    ? [element('span', { className: 'host', title: `On ${host}` }, icon('server'), element('bdi', {}, host))]
    : [];
}

/**
 * The text on one line, with an ellipsis if it is longer than `max`.
 * @param {string} text
 * @param {number} max
 */
export function shorten(text, max) {
  const line = text.trim().replace(/\s+/g, ' ');
  return line.length > max ? `${line.slice(0, max - 1).toWellFormed()}…` : line;
}

/** @param {Session} session */
export function sharing({ shared, guests = 0 }) {
  return shared ? `Shared to ${shared === 'view' ? 'watch' : 'type'}, ${count(guests, 'guest')}` : '';
}

/** @param {string} shell A name or a path. */
export function shellName(shell) {
  return shell.replace(/^.*[\\/]|\.exe$/gi, '');
}

/** @param {unknown} error An error, or its text. */
export function messageOf(error) {
  const text = error instanceof Error ? error.message : String(error);
  return text.replace(/^[a-z]+ /, (word) => word.charAt(0).toUpperCase() + word.slice(1));
}
