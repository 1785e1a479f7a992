/** `/term`: lends pi's screen and keyboard to `pwsh-terminal attach`, while pi goes on working. */

import type { ExtensionContext } from '@earendil-works/pi-coding-agent';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { PROGRAM, type Server } from './server.ts';

/** Resolves when the person has left. Without pi's own screen it gives the page's address, and false. */
export async function showTerminal(server: Server, ctx: ExtensionContext, session?: string): Promise<boolean> {
  const { web_url, error } = await server.call('get_terminal_status', { session });
  if (!web_url) throw new Error(error);
  if (ctx.mode !== 'tui') {
    ctx.ui.notify(`The terminal is at ${web_url}`, 'info');
    return false;
  }
  const { port, hash } = new URL(web_url);
  const name = new URLSearchParams(hash.slice(1)).get('session') ?? 'main';
  const fault = await ctx.ui.custom<string>((tui, _theme, _keybindings, done) => {
    tui.stop();
    void attach(port, name)
      .catch(String)
      .then((fault) => {
        tui.start();
        tui.requestRender(true);
        done(fault);
      });
    return { render: () => [], invalidate: () => {} };
  });
  if (fault) throw new Error(fault);
  return true;
}

/** Gives what it complained of, if anything. */
async function attach(port: string, session: string): Promise<string> {
  const child = spawn(PROGRAM, ['attach', '--port', port, '--', session], { stdio: ['inherit', 'inherit', 'pipe'] });
  const [complaint] = await Promise.all([text(child.stderr), once(child, 'close')]);
  return complaint.trim();
}
