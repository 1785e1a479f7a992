/** The connection to `pwsh-terminal mcp`. */

import { McpClient, StdioTransport, type Tool } from '@earendil-works/pi-mcp';

export const PROGRAM = process.env.PWSH_TERMINAL_BIN || 'pwsh-terminal';
/** The longest that the server waits for a command: a day. */
export const MAX_WAIT_SECONDS = 86_400;
/** It answers at once unless it is stuck, and pi's start waits for it. */
const CONNECT_MS = 15_000;

/** A tool's result. These are the fields that the extension reads; there may be more. */
export interface Result {
  error?: string;
  status?: string;
  state?: 'EXITED' | 'AWAITING_INPUT' | 'IDLE' | 'RUNNING';
  exit_code?: number | null;
  command_id?: string;
  output?: string;
  tail?: string;
  screen?: string;
  hidden_input?: boolean;
  omitted_lines?: number;
  duration_ms?: number;
  session?: string;
  cwd?: string;
  shell?: string;
  web_url?: string;
  [field: string]: unknown;
}

export class Server {
  readonly tools: Tool[];
  readonly #client: McpClient;

  private constructor(client: McpClient, tools: Tool[]) {
    this.#client = client;
    this.tools = tools;
  }

  static async start(cwd: string): Promise<Server> {
    // A model writes bash for a tool of that name, so that is the shell unless the person names another.
    const shell = process.platform === 'win32' || process.env.PWSH_TERMINAL_SHELL ? [] : ['--shell', 'bash'];
    const client = new McpClient({ name: 'pi', version: '1', connectTimeoutMs: CONNECT_MS });
    try {
      await client.connect(new StdioTransport({ command: PROGRAM, args: ['mcp', ...shell], cwd }));
      return new Server(client, await client.listTools());
    } catch (error) {
      await client.close();
      throw error;
    }
  }

  /** A refusal is a result with `error`. It throws if the server has gone, or the signal aborts. */
  async call(tool: string, args: object, signal?: AbortSignal): Promise<Result> {
    const given = await this.#client.callTool(tool, { ...args }, { signal, timeoutMs: 2000 * MAX_WAIT_SECONDS });
    return given.structuredContent as Result;
  }

  close(): Promise<void> {
    return this.#client.close();
  }
}
