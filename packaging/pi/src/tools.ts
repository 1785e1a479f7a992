/** The tools that pi's model is given. */

import { type ToolDefinition, keyHint } from '@earendil-works/pi-coding-agent';
import { Text } from '@earendil-works/pi-tui';
import { stripVTControlCharacters } from 'node:util';
import { Type } from 'typebox';
import { format, isFailure } from './format.ts';
import { runForModel } from './run.ts';
import type { Result, Server } from './server.ts';

/** The server's tools for a command that goes on. pi has its own for files. */
const INTERACTIVE_TOOLS = [
  'send_input',
  'send_keys',
  'poll',
  'wait_for',
  'send_interrupt',
  'read_terminal',
  'get_command_output',
  'restart_session',
  'close_session',
];
/** As many as pi shows of its own shell's output. */
const COLLAPSED_LINES = 5;

const parameters = Type.Object({
  command: Type.String(),
  timeout: Type.Optional(Type.Number({ exclusiveMinimum: 0, description: 'Seconds until Ctrl+C (no default)' })),
  background: Type.Optional(Type.Boolean({ description: 'For servers: run in a new session, and return at once' })),
  session: Type.Optional(Type.String({ description: 'Another terminal than the main one' })),
});

/** As pi's own tool gives it to scripts, but with no exit code while the command goes on. */
const outputSchema = Type.Object({
  output: Type.String(),
  truncated: Type.Boolean(),
  exit_code: Type.Optional(Type.Number()),
  wall_time_seconds: Type.Number(),
});

/** Takes the place of pi's tool of this name, whose way of drawing it keeps. */
export function shellTool(server: Server, name: string): ToolDefinition<typeof parameters, undefined> {
  const about = server.tools.find((tool) => tool.name === 'execute_command')?.description ?? '';
  const dialect = /It runs .*/.exec(about)?.[0] ?? '';
  return {
    name,
    label: name,
    description:
      'Run a command in a real, persistent terminal that the user shares. Directory, variables and functions carry ' +
      'over. It returns when the command exits or waits for input. Long output is reduced with its errors kept, and ' +
      `get_command_output has the rest. ${dialect}`,
    promptSnippet: 'Run commands in a persistent terminal',
    promptGuidelines: [`A cd in ${name} lasts, but does not change where the file tools resolve relative paths.`],
    parameters,
    outputSchema,
    executionMode: 'sequential',
    async execute(_id, command, signal, onUpdate, ctx) {
      const result = await runForModel(server, command, signal, (text) => onUpdate?.(textResult(text)));
      const structuredContent = {
        output: result.output ?? '',
        truncated: result.omitted_lines !== undefined || result.next_offset !== undefined,
        ...(typeof result.exit_code === 'number' && { exit_code: result.exit_code }),
        wall_time_seconds: (result.duration_ms ?? 0) / 1000,
      };
      return { ...toolResult(result, ctx.cwd), structuredContent };
    },
  };
}

export function interactiveTools(server: Server): ToolDefinition[] {
  const offered = server.tools.filter(({ name }) => INTERACTIVE_TOOLS.includes(name));
  return offered.map(({ name, description = '', inputSchema, annotations }) => ({
    name,
    label: name,
    description,
    annotations,
    parameters: Type.Unsafe<object>(inputSchema),
    executionMode: 'sequential',
    async execute(_id, args, signal, _onUpdate, ctx) {
      return toolResult(await server.call(name, args as object, signal), ctx.cwd);
    },
    renderCall(args, theme) {
      // What is typed may be a password, which the terminal itself would not show.
      const shown = Object.entries(args ?? {}).filter(([key]) => key !== 'text');
      const values = shown.map(([, value]) => JSON.stringify(value)).join(' ');
      return new Text(`${theme.fg('toolTitle', theme.bold(name))} ${theme.fg('muted', values)}`, 0, 0);
    },
    renderResult({ content }, { expanded }, theme) {
      const text = content.map((part) => (part.type === 'text' ? part.text : '')).join('\n');
      const lines = stripVTControlCharacters(text).split('\n');
      const hidden = expanded ? 0 : Math.max(0, lines.length - COLLAPSED_LINES);
      const hint = hidden
        ? [`${theme.fg('muted', `${hidden} earlier lines,`)} ${keyHint('app.tools.expand', 'to expand')}`]
        : [];
      return new Text([...hint, ...lines.slice(hidden).map((line) => theme.fg('toolOutput', line))].join('\n'), 0, 0);
    },
  }));
}

function textResult(text: string) {
  return { content: [{ type: 'text' as const, text }], details: undefined };
}

function toolResult(result: Result, home: string) {
  return { ...textResult(format(result, home)), isError: isFailure(result) };
}
