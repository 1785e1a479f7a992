/** Puts text on the shell's command line without running it. */

import { currentSession } from './address.js';
import { call } from './api.js';
import { toast } from './toast.js';

/** @import { Connection } from './connection.js' */

/**
 * @param {string} text
 * @param {Connection} connection
 * @param {{replace: boolean}} how In place of what is typed there, or else at the cursor.
 */
export function putOnCommandLine(text, connection, { replace }) {
  if (!connection.status?.alive) return toast('No shell is there to take it.', 'error');
  connection.send({ type: 'offer', text, replace });
  if (connection.status.running) toast('It will be there at the next prompt');
}

/**
 * Puts a past command, or the call of a saved script, on a clean command line. The server gives the whole text, since
 * lists hold only its start, and loads the script that it calls into the shell.
 * @param {{command_id: string} | {script: string}} choice
 * @param {Connection} connection
 */
export async function recall(choice, connection) {
  const session = currentSession();
  const { command } = await call('prepare_command', { session, ...choice });
  if (session !== currentSession()) return;
  putOnCommandLine(command, connection, { replace: true });
  if (command.includes('[secret:'))
    toast('The history holds a placeholder for a secret. Replace it before you run this.', 'error');
}
