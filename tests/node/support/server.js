// Runs the real binary in a scratch home, and connects the official SDK's client to it.

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import { StreamableHTTPClientTransport } from '@modelcontextprotocol/sdk/client/streamableHttp.js';
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { removeFolder } from './folders.js';

function binary() {
  assert.ok(process.env.PWSH_TERMINAL_BIN, 'set PWSH_TERMINAL_BIN to the path of a built pwsh-terminal');
  return resolve(process.env.PWSH_TERMINAL_BIN);
}

/** A folder that serves as the home and working directory, and the environment that points to it. */
function scratch(settings = {}) {
  const cwd = realpathSync(mkdtempSync(join(tmpdir(), 'pwsh-terminal-')));
  const home = join(cwd, '.state');
  mkdirSync(home);
  const config = { ...settings, server: { port: 0, auto_open_browser: false, ...settings.server } };
  writeFileSync(join(home, 'config.yaml'), JSON.stringify(config));
  const inherited = Object.entries(process.env).filter(([name]) => !/^(PWSH_TERMINAL_|XDG_|NO_COLOR)/.test(name));
  const own = { HOME: cwd, PWSH_TERMINAL_HOME: home, PWSH_TERMINAL_CWD: cwd, POWERSHELL_UPDATECHECK: 'Off' };
  return { cwd, env: { ...Object.fromEntries(inherited), ...own }, remove: () => removeFolder(cwd) };
}

/** An AI's side of the protocol. Once it has the tool list, the SDK checks each result against its outputSchema. */
async function connect(transport) {
  const client = new Client({ name: 'outside-client', version: '1' });
  const faults = [];
  client.onerror = (error) => faults.push(error);
  await client.connect(transport);
  const { tools } = await client.listTools();
  const succeeded = new Set();

  async function attempt(name, args = {}, options) {
    const result = await client.callTool({ name, arguments: args }, undefined, options);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    if (!result.isError) succeeded.add(name);
    return result;
  }
  async function call(name, args, options) {
    const { isError, structuredContent } = await attempt(name, args, options);
    assert.ok(!isError, `${name}: ${JSON.stringify(structuredContent)}`);
    return structuredContent;
  }
  async function refusal(name, args) {
    const { isError, structuredContent } = await attempt(name, args);
    assert.ok(isError, `${name} was not refused: ${JSON.stringify(structuredContent)}`);
    return structuredContent;
  }
  const run = (command, args) => call('execute_command', { command, ...args });
  return { client, tools, faults, succeeded, call, refusal, run };
}

export async function overStdio(extraEnv) {
  const { cwd, env, remove } = scratch();
  const transport = new StdioClientTransport({ command: binary(), args: ['mcp'], cwd, env: { ...env, ...extraEnv } });
  const ai = await connect(transport);
  return { ai, cwd, stop: () => ai.client.close().then(remove) };
}

/** `serve`, with a client on /mcp. It can go down and come up again on the same port. */
export async function overHttp(extraEnv, settings) {
  const { cwd, env, remove } = scratch(settings);
  let child;
  const server = {
    cwd,
    async up() {
      const args = server.url ? ['serve', '--port', new URL(server.url).port] : ['serve'];
      child = spawn(binary(), args, { cwd, env: { ...env, ...extraEnv }, stdio: ['ignore', 'pipe', 'inherit'] });
      const url = await printedUrl(child);
      Object.assign(server, {
        url: url.href,
        origin: url.origin,
        token: new URLSearchParams(url.hash.slice(1)).get('token'),
      });
      const requestInit = { headers: { Authorization: `Bearer ${server.token}` } };
      server.ai = await connect(new StreamableHTTPClientTransport(new URL('/mcp', url), { requestInit }));
    },
    signal: (name) => child.kill(name),
    async down() {
      await server.ai?.client.close();
      if (child.kill()) await once(child, 'exit');
    },
    stop: () => server.down().then(remove),
  };
  process.once('exit', () => child.kill());
  await server.up();
  return server;
}

async function printedUrl(child) {
  for await (const line of createInterface(child.stdout)) {
    const found = line.match(/http:\S+#token=\S+/);
    if (found) return new URL(found[0]);
  }
  throw new Error('serve ended without printing its URL');
}
