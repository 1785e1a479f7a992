/** Gives pi one real, persistent terminal in place of a new shell for each command. */

import type { ExtensionAPI, ExtensionContext } from '@earendil-works/pi-coding-agent';
import { summary } from './format.ts';
import { showTerminal } from './live-view.ts';
import { runForPerson } from './run.ts';
import { PROGRAM, Server } from './server.ts';
import { interactiveTools, shellTool } from './tools.ts';

const NAME = 'pwsh-terminal';
/** pi's own shell tools. */
const SHELL_TOOLS = ['bash', 'powershell'];

export default function (pi: ExtensionAPI): void {
  let server: Server | undefined;
  let ownTools: string[] = [];
  /** The last summary that the model was given. */
  let told: string | undefined;

  async function refreshFooter(ctx: ExtensionContext): Promise<string | undefined> {
    const status = await server?.call('get_terminal_status', {});
    const line = status?.error ?? (status && summary(status));
    if (server) ctx.ui.setStatus(NAME, line);
    return line;
  }

  pi.on('session_start', async (_event, ctx) => {
    let started: Server | undefined;
    try {
      started = await Server.start(ctx.cwd);
      const { error } = await started.call('get_terminal_status', {});
      if (error) throw new Error(error);
    } catch (error) {
      await started?.close();
      const cause = error instanceof Error ? error.message : String(error);
      const advice = 'Install it, or name it in PWSH_TERMINAL_BIN.';
      const message = `${PROGRAM} could not be started (${cause}), so pi's own shell tool stays. ${advice}`;
      return ctx.hasUI ? ctx.ui.notify(message, 'warning') : console.error(message);
    }
    server = started;
    // A pi that was started without a shell tool is given none.
    const replaced = pi.getActiveTools().filter((name) => SHELL_TOOLS.includes(name));
    const added = replaced.length > 0 ? interactiveTools(server) : [];
    for (const name of replaced) pi.registerTool(shellTool(server, name));
    for (const tool of added) pi.registerTool(tool);
    ownTools = [...replaced, ...added.map((tool) => tool.name)];
    await refreshFooter(ctx);
  });

  pi.on('session_shutdown', async () => {
    const closing = server;
    server = undefined;
    await closing?.close();
  });

  pi.on('before_agent_start', async (_event, ctx) => {
    const line = await refreshFooter(ctx);
    if (ownTools.length === 0 || line === told) return;
    told = line;
    return { message: { customType: NAME, content: `The terminal: ${line}`, display: false } };
  });

  pi.on('tool_execution_end', async ({ toolName }, ctx) => {
    if (ownTools.includes(toolName)) await refreshFooter(ctx);
  });

  pi.on('user_bash', (_event, ctx) => {
    const terminal = server;
    if (!terminal) return;
    return {
      operations: {
        async exec(command, _cwd, { onData, signal }) {
          const write = (text: string) => onData(Buffer.from(text));
          const answer = () => showTerminal(terminal, ctx);
          try {
            return { exitCode: await runForPerson(terminal, command, { write, answer, signal }) };
          } finally {
            await refreshFooter(ctx);
          }
        },
      },
    };
  });

  pi.registerCommand('term', {
    description: 'Watch the terminal live, and type in it; Ctrl+] comes back',
    async handler(session, ctx) {
      if (!server) return ctx.ui.notify(`${PROGRAM} is not running`, 'warning');
      await showTerminal(server, ctx, session.trim() || undefined);
      await refreshFooter(ctx);
    },
  });
}
