/** Runs a command as pi expects: it streams, and a timeout or an abort ends it. */

import { setTimeout as delay } from 'node:timers/promises';
import { MAX_WAIT_SECONDS, type Result, type Server } from './server.ts';

/** Each look at the terminal is a call on the server's record, so a long command gets fewer. */
const PREVIEW_MS = { first: 250, growth: 1.3, longest: 2000 };
const PREVIEW_LINES = 20;
/** How often the person's own command shows its new output. */
const STREAM_SECONDS = 1;

export interface Command {
  command: string;
  timeout?: number;
  background?: boolean;
  session?: string;
}

/** For the model: one call, so that long output is reduced as a whole. `preview` is given the terminal's last lines. */
export async function runForModel(
  server: Server,
  { command, timeout, background, session }: Command,
  signal: AbortSignal | undefined,
  preview: (text: string) => void,
): Promise<Result> {
  signal?.throwIfAborted();
  if (background) return server.call('execute_command', { command, background, session }, signal);
  const answered = new AbortController();
  // The preview ends with an abort, and the command's own call reports any other failure.
  watch(server, { command, session }, answered.signal, preview).catch(() => {});
  try {
    const seconds = Math.min(timeout ?? Infinity, MAX_WAIT_SECONDS);
    const result = await server.call('execute_command', { command, session, timeout: seconds }, signal);
    const timedOut = result.status === 'running' && result.state !== 'AWAITING_INPUT' && !result.screen;
    return timedOut ? await interrupt(server, session, `Command timed out after ${seconds} seconds`, result) : result;
  } catch (error) {
    if (!signal?.aborted) throw error;
    return await interrupt(server, session, 'Command aborted');
  } finally {
    answered.abort();
  }
}

async function interrupt(server: Server, session: string | undefined, why: string, soFar?: Result): Promise<Result> {
  const { output, state } = await server.call('send_interrupt', { session });
  // The interrupt's output starts with the line that was unfinished.
  const printed = [soFar?.output, output || soFar?.tail].filter(Boolean).join('\n');
  return { ...soFar, output: printed, tail: undefined, state, error: why };
}

async function watch(server: Server, { command, session }: Command, signal: AbortSignal, show: (text: string) => void) {
  const echo = command.trim().split('\n').at(-1) ?? '';
  for (let ms = PREVIEW_MS.first; ; ms = Math.min(ms * PREVIEW_MS.growth, PREVIEW_MS.longest)) {
    await delay(ms, undefined, { signal });
    const { output = '' } = await server.call('read_terminal', { lines: PREVIEW_LINES, session }, signal);
    const lines = output.split('\n');
    show(lines.slice(lines.findLastIndex((line) => line.endsWith(echo)) + 1).join('\n'));
  }
}

/** For the person's `!`: gives output as it comes, and the exit code. `answer` says whether it could let them type. */
export async function runForPerson(
  server: Server,
  command: string,
  { write, answer, signal }: { write: (text: string) => void; answer: () => Promise<boolean>; signal?: AbortSignal },
): Promise<number | null> {
  try {
    let result = await server.call('execute_command', { command, timeout: STREAM_SECONDS }, signal);
    for (let asked = false; ; result = await server.call('poll', { max_s: STREAM_SECONDS }, signal)) {
      if (result.error) throw new Error(result.error);
      if (result.output) write(`${result.output}\n`);
      if (result.status === 'completed') return result.exit_code ?? null;
      if (result.state !== 'AWAITING_INPUT' && result.status !== 'awaiting_approval') continue;
      if (asked || !(await answer())) {
        write(`${result.tail ?? ''}\nIt waits for you in the terminal; /term shows it.\n`);
        return null;
      }
      asked = true;
    }
  } catch (error) {
    if (signal?.aborted) await server.call('send_interrupt', {});
    throw error;
  }
}
