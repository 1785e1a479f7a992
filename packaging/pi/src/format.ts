/** Results as the plain text that pi's own tools give. */

import type { Result } from './server.ts';

/** Fields that the text already tells, or that tell a model nothing. */
const TOLD = ['error', 'output', 'tail', 'screen', 'state', 'status', 'exit_code', 'success', 'duration_ms', 'cwd'];

export function isFailure({ error, exit_code }: Result): boolean {
  return error !== undefined || Boolean(exit_code);
}

/** `home` is pi's own directory, from which its file tools resolve paths whatever the shell does. */
export function format(result: Result, home: string): string {
  const printed = [result.output, result.tail, result.screen].filter(Boolean).join('\n');
  const needsId = result.omitted_lines !== undefined || result.next_offset !== undefined;
  const fields = Object.entries(result)
    .filter(([name]) => !TOLD.includes(name) && (needsId || name !== 'command_id'))
    .map(([name, value]) => `${name}: ${typeof value === 'string' ? value : JSON.stringify(value)}`);
  const moved = result.cwd && result.cwd !== home ? `The shell is in ${result.cwd}` : undefined;
  const notes = [result.error, ...fields, moved, outcome(result)].filter(Boolean).join('\n');
  return [printed, notes].filter(Boolean).join('\n\n') || '(no output)';
}

function outcome({ status, state, exit_code, hidden_input }: Result): string | undefined {
  if (status === 'awaiting_approval') return 'It waits for the user to approve it, in /term. poll waits on.';
  if (hidden_input) return 'It waits for hidden input. Ask the user to type it in /term, then poll.';
  if (state === 'AWAITING_INPUT') return 'It waits for input: use send_input, send_keys or send_interrupt.';
  if (state === 'IDLE' || state === 'RUNNING') return 'It is still running: use poll, wait_for or send_interrupt.';
  return exit_code ? `Command exited with code ${exit_code}` : undefined;
}

/** One line about the session, from `get_terminal_status`. */
export function summary({ shell, cwd, state }: Result): string {
  const doing = { EXITED: 'ready', AWAITING_INPUT: 'waiting for input', IDLE: 'running', RUNNING: 'running' };
  return `${shell} in ${cwd}: ${doing[state ?? 'EXITED']}`;
}
