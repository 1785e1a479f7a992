/** Loads and draws the rows of the panel's views. */

import { call } from './api.js';
import { copy } from './clipboard.js';
import { confirmChoice } from './confirm.js';
import { copyCommand } from './copy.js';
import { element, iconButton } from './dom.js';
import { exactText } from './exact-text.js';
import { offerClients, suggestFrom } from './filters.js';
import { badge, callOutcome, commandOf, count, hostBadge, outcome, outcomeClass, timestamp } from './format.js';
import { inspectCall, inspectCommand } from './inspector.js';
import { toast } from './toast.js';

/** @import { Page } from './paged-list.js' */
/** @import { HistoryRow, Script, TimelineRow } from './protocol.js' */

/**
 * @typedef {(choice: {command_id: string} | {script: string}) => Promise<void>} Choose Puts it on the command line.
 * @typedef {(filters: Record<string, unknown>, cursor: string | undefined, choose: Choose) => Promise<Page>} Load
 */

/** More than the three lines that a row shows. */
const PREVIEW_CHARACTERS = 500;

/** @type {Load} */
export async function loadHistory(filters, before, choose) {
  const { commands, next } = await call('get_history_page', { ...filters, before });
  suggestFrom(commands);
  const items = commands.map((row) => ({
    key: `command:${row.command_id}`,
    data: row,
    create: () => historyRow(row, choose),
  }));
  return { items, next };
}

/** @type {Load} */
export async function loadTimeline(filters, before) {
  const { rows, next } = await call('get_timeline', { ...filters, before });
  suggestFrom(rows);
  offerClients(true);
  return { items: rows.map((row) => ({ key: `call:${row.id}`, data: row, create: () => timelineRow(row) })), next };
}

/** @type {Load} */
export async function loadScripts({ query }, cursor, choose) {
  const { scripts, next_offset } = await call('list_scripts', { query, offset: Number(cursor ?? 0) });
  const items = scripts.map((row) => ({ key: `script:${row.name}`, data: row, create: () => scriptRow(row, choose) }));
  return { items, next: next_offset?.toString() };
}

/**
 * @param {HistoryRow} row
 * @param {Choose} choose
 */
function historyRow(row, choose) {
  const [command, { command_id }] = [commandOf(row), row];
  const ending = element('span', { className: `outcome ${outcomeClass(command)}` }, outcome(command));
  const facts = [badge(row.source), ...hostBadge(row.host), ending, joined(row.session, timestamp(row.executed_at))];
  return element(
    'li',
    {},
    entry('Put on the command line', [preview(row.command_text)], facts, () => choose({ command_id })),
    iconButton('copy', 'Copy', () => copyCommand(command_id)),
    iconButton('eye', 'See the output', () => inspectCommand(command)),
    iconButton('trash', 'Erase', () => erase({ command_id }, row.command_text)),
  );
}

/** @param {TimelineRow} row */
function timelineRow(row) {
  const failed = !['ok', 'running', 'awaiting_approval'].includes(row.state);
  const ending = element('span', { className: failed ? 'outcome failed' : 'outcome' }, callOutcome(row));
  const facts = [badge(row.source), ...hostBadge(row.host), ending, joined(row.session, row.client, timestamp(row.at))];
  const tool =
    row.tool && row.tool !== 'execute_command' ? [element('span', { className: 'tool' }, row.tool), ' '] : [];
  return element(
    'li',
    {},
    entry('See the details', [...tool, preview(row.summary)], facts, () => inspectCall(row)),
    iconButton('trash', 'Erase', () => erase({ id: row.id }, joined(row.tool, row.summary))),
  );
}

/**
 * @param {Script} script
 * @param {Choose} choose
 */
function scriptRow({ name, times_used, updated_at }, choose) {
  const content = async () => (await call('list_scripts', { name })).scripts[0]?.content ?? '';
  const read = async () => {
    const advice = 'Its call goes on the command line, where you can add arguments. Enter then runs it as a script.';
    if (await confirmChoice(name, advice, ['Put on the command line'], await content())) await choose({ script: name });
  };
  const facts = [joined(count(times_used, 'run'), updated_at && `saved ${timestamp(updated_at)}`)];
  const copyButton = iconButton('copy', 'Copy', async () => copy(await content()));
  return element('li', {}, entry('Read the script', [preview(name)], facts, read), copyButton);
}

/**
 * @param {string} title
 * @param {(Node | string)[]} label
 * @param {(Node | string)[]} facts
 * @param {() => unknown} onclick
 */
function entry(title, label, facts, onclick) {
  const parts = [element('code', {}, ...label), element('small', {}, ...facts)];
  return element('button', { className: 'entry', title, onclick }, ...parts);
}

/**
 * @param {{id: string} | {command_id: string}} row
 * @param {string} text
 */
async function erase(row, text) {
  const warning =
    'Its record, its kept output and every call about it are erased for good. The terminal’s scrollback is not.';
  if (!(await confirmChoice('Erase this row?', warning, ['Erase'], text))) return;
  await call('erase_row', row);
  toast('Erased');
}

/** @param {string} text */
function preview(text) {
  return exactText(text.slice(0, PREVIEW_CHARACTERS).replaceAll('\r\n', '\n'));
}

/** @param {(string | undefined)[]} facts */
function joined(...facts) {
  return facts.filter(Boolean).join(' · ');
}
