/** The details of a command or a call: what the AI sent, exactly what it was given, and the full output. */

import { call } from './api.js';
import { delay, followChanges } from './changes.js';
import { copyOutput } from './copy.js';
import { byId, element } from './dom.js';
import { diffView, exactText } from './exact-text.js';
import { callOutcome, commandOf, count, messageOf, summary, timestamp } from './format.js';
import { OutputView } from './output-view.js';

/** @import { Command, Fields, TimelineRow } from './protocol.js' */

/**
 * @typedef {{results: Fields[], tools: string[], note?: string}} Given
 * @typedef {{title: string, summary: string, running: boolean, commandId?: string, sent?: Fields, diff?: string, given?: Given}} Details
 */

/** Fields that hold terminal text, and read best as blocks. */
const BLOCK_FIELDS = [
  'output',
  'stdout',
  'stderr',
  'tail',
  'screen',
  'content',
  'command',
  'script',
  'text',
  'old',
  'new',
];
/** The tools whose call is a command. Their details show every result about that command. */
const COMMAND_TOOLS = ['execute_command', 'run_script', 'run_command'];
/** New output is no change of the record, so a running command's is polled. */
const OUTPUT_POLL_MS = 1000;

const dialog = byId('inspector', HTMLDialogElement);
const asJson = byId('given-json', HTMLInputElement);
let whileOpen = new AbortController();
dialog.addEventListener('close', () => dialog.open || whileOpen.abort());

/** @param {Command} command */
export function inspectCommand(command) {
  const { command_id: commandId, source } = command;
  const known = { title: command.command, summary: summary(command), running: command.running, commandId };
  return open(known, async () => {
    const row = await call('get_command', { command_id: commandId });
    const latest = commandOf(row);
    const facts = [summary(latest), row.session, row.cwd, timestamp(row.executed_at)];
    const given = source === 'ai' ? await givenFor(commandId) : undefined;
    return {
      title: row.command_text,
      summary: facts.filter(Boolean).join(' · '),
      running: latest.running,
      commandId,
      given,
    };
  });
}

/** @param {TimelineRow} listed */
export function inspectCall(listed) {
  return open({ title: listed.summary, summary: '', running: false }, async () => {
    const row = await call('get_timeline_row', { id: listed.id });
    const { tool, result } = row;
    const commandId = !tool || COMMAND_TOOLS.includes(tool) ? row.command_id : undefined;
    const facts = [
      row.client ?? 'A person',
      tool,
      callOutcome(row),
      row.session,
      row.host && `on ${row.host}`,
      row.cwd,
      timestamp(row.at),
    ];
    const own = { results: result ? [result] : [], tools: [] };
    return {
      title: row.command_text ?? (row.summary || (tool ?? '')),
      summary: facts.filter(Boolean).join(' · '),
      running: row.state === 'running',
      commandId,
      sent: row.script === undefined ? row.arguments : { ...row.arguments, script: row.script },
      diff: row.diff,
      given: !tool ? undefined : commandId ? await givenFor(commandId) : own,
    };
  });
}

/**
 * @param {string} command_id
 * @returns {Promise<Given>}
 */
async function givenFor(command_id) {
  const { results, tools, omitted, kept } = await call('get_ai_view', { command_id });
  if (!kept) return { results, tools, note: 'Results are not kept, since database.keep_results is off.' };
  return {
    results,
    tools,
    note: omitted ? `${count(omitted, 'earlier result')} can be seen only in the timeline.` : undefined,
  };
}

/**
 * Shows what is known at once, and then keeps the details current until the dialog closes.
 * @param {Details} known
 * @param {() => Promise<Details>} load
 */
async function open(known, load) {
  whileOpen.abort();
  const { signal } = (whileOpen = new AbortController());
  /** @type {OutputView | undefined} */
  let output;
  let details = known;
  const reload = async () => {
    const latest = await load().catch((error) => ({ ...details, summary: messageOf(error), running: false }));
    if (signal.aborted) return;
    const [changed, wasRunning] = [JSON.stringify(latest) !== JSON.stringify(details), details.running];
    if (changed) draw((details = latest));
    if (details.commandId && !output) output = showOutput(details.commandId);
    else if (wasRunning) await output?.refresh();
  };
  asJson.onchange = () => draw(details);
  draw(known);
  byId('full-body').replaceChildren();
  byId('full-size').replaceChildren();
  dialog.showModal();
  await reload();
  followChanges(reload, signal);
  while (!signal.aborted) {
    await delay(OUTPUT_POLL_MS);
    if (details.running && !document.hidden) await output?.refresh();
  }
}

/** @param {string} commandId */
function showOutput(commandId) {
  const output = new OutputView(commandId);
  byId('full-body').replaceChildren(output.body);
  byId('full-size').replaceChildren(output.size);
  byId('full-copy').onclick = () => copyOutput(commandId);
  output.refresh();
  return output;
}

/** @param {Details} details */
function draw({ title, summary, commandId, sent, diff, given }) {
  byId('inspector-command').replaceChildren(exactText(title));
  byId('inspector-summary').textContent = summary;
  byId('full').hidden = !commandId;
  byId('sent').hidden = !sent;
  byId('given').hidden = !given;
  const change = diff ? [element('h4', {}, 'The change'), diffView(diff)] : [];
  byId('sent-body').replaceChildren(...change, readable(sent ?? {}, exactText));
  if (!given) return;

  const {
    results,
    tools,
    note = results.length ? '' : 'No result has gone to the AI yet, or it was not kept.',
  } = given;
  const bytes = new Blob(results.map((result) => JSON.stringify(result))).size;
  byId('given-size').textContent = `${count(results.length, 'result')} · ${count(bytes, 'byte')}`;
  const articles = results.map((result, index) => {
    const article = asJson.checked ? json(result) : readable(result, (text) => text);
    if (results.length > 1) article.prepend(element('h4', { className: 'tool' }, tools[index] ?? ''));
    return article;
  });
  byId('given-body').replaceChildren(element('p', { className: 'empty' }, note), ...articles);
}

/** @param {Fields} fields */
function json(fields) {
  return element('article', {}, element('pre', { className: 'json' }, JSON.stringify(fields, null, 2)));
}

/**
 * @param {Fields} fields
 * @param {(text: string) => Node | string} show
 */
function readable(fields, show) {
  const list = element('dl', {});
  const article = element('article', {}, list);
  for (const [name, value] of Object.entries(fields)) {
    const text = show(typeof value === 'string' && value ? value : JSON.stringify(value));
    if (BLOCK_FIELDS.includes(name) && value) article.append(element('h4', {}, name), element('pre', {}, text));
    else list.append(element('div', {}, element('dt', {}, name), element('dd', {}, text)));
  }
  return article;
}
