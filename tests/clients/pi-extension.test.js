// The extension, loaded by the real pi: through pi's RPC mode, and on pi's own screen.

import assert from 'node:assert/strict';
import { on } from 'node:events';
import { mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { after, before, describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { CLIENTS, PROGRAM, User } from './user.js';

const timeout = 120_000;
const EXTENSION = join(import.meta.dirname, '..', '..', 'packaging', 'pi');

async function piUser(program = PROGRAM) {
  const user = await User.create();
  CLIENTS.pi(user);
  user.env.PWSH_TERMINAL_BIN = program;
  user.write('.powershell-terminal/config.yaml', 'server: {port: 0, auto_open_browser: false}');
  return user;
}

function startRpc(user, ...flags) {
  const child = user.start(['pi', '--mode', 'rpc', '--extension', EXTENSION, ...flags], 'pipe');
  const lines = on(createInterface(child.stdout), 'line', { close: ['close'] });
  return {
    send: (message) => child.stdin.write(`${JSON.stringify(message)}\n`),
    /** Waits for an event whose JSON matches, and drops those before it. */
    async hears(pattern) {
      for (;;) {
        const { value, done } = await lines.next();
        assert.ok(!done, child.printed);
        if (pattern.test(value[0])) return JSON.parse(value[0]);
      }
    },
  };
}

describe('with the server', () => {
  let user, model, pi;
  const bash = (command, args) => model.call('bash', { command, ...args });
  const prompt = () => (pi.send({ type: 'prompt', message: 'Go' }), model.asked());

  before(
    async () => {
      user = await piUser();
      model = user.model;
      mkdirSync(join(user.project, 'inner'));
      pi = startRpc(user);
      await prompt();
    },
    { timeout },
  );
  after(() => user?.remove());

  test('the model is told of the terminal, and its directory and variables last', { timeout }, async () => {
    assert.match(model.tool('bash').description, /persistent terminal.*It runs bash/);
    assert.match(JSON.stringify(model.request.messages), /The terminal: bash in .*project: ready/);
    assert.equal(await bash('echo one'), 'one');
    await bash('cd inner; kept=42');
    assert.equal(
      await bash('echo $kept; false'),
      `42\n\nThe shell is in ${user.project}/inner\nCommand exited with code 1`,
    );
    await pi.hears(/setStatus.*bash in .*inner: ready/);
    await bash('cd ..');
  });

  test('a question is answered with the interactive tools', { timeout }, async () => {
    assert.match(await bash('read -p "Name? " name; echo "Hello, $name"'), /Name\?.*waits for input/s);
    await pi.hears(/setStatus.*waiting for input/);
    assert.match(await model.call('send_input', { text: 'Zoë' }), /Hello, Zoë/);
  });

  test('a timeout ends the command, and keeps its output and the shell', { timeout }, async () => {
    assert.match(await bash('echo early; sleep 600', { timeout: 2 }), /^early\n.*timed out after 2 seconds$/s);
    assert.equal(await bash('echo $kept'), '42');
  });

  test('long output names the command whose rest can be read', { timeout }, async () => {
    const [, command_id] = /command_id: (\w+)/.exec(await bash('seq 100000'));
    assert.match(await model.call('get_command_output', { command_id, offset: 50_000, limit: 1 }), /^50001\n/);
  });

  test('a background command has a session of its own', { timeout }, async () => {
    const [, session] = /session: (\S+)/.exec(await bash('echo up-$((1 + 1)); sleep 600', { background: true }));
    assert.match(await model.call('wait_for', { session, pattern: 'up-2' }), /up-2.*still running/s);
  });

  test('output streams while the command runs, and an abort ends it', { timeout }, async () => {
    model.begin('bash', { command: 'echo so-far-$((1 + 1)); sleep 600' });
    const { partialResult } = await pi.hears(/tool_execution_update.*so-far-2/);
    assert.equal(partialResult.content[0].text.trim(), 'so-far-2');
    pi.send({ type: 'abort' });
    await pi.hears(/tool_execution_end.*Command aborted/);
    await pi.hears(/"command":"abort"/);
  });

  test("the person's own commands run in the same shell", { timeout }, async () => {
    pi.send({ type: 'bash', command: 'echo $kept; sleep 1.5; echo late; cd inner; (exit 3)' });
    const { data } = await pi.hears(/"response".*"command":"bash"/);
    assert.deepEqual([data.output, data.exitCode], ['42\nlate\n', 3]);
    await prompt();
    assert.match(JSON.stringify(model.request.messages.slice(-2)), /The terminal: bash in .*inner: ready/);
  });
});

test("without the server it says so, and pi's own tool stays", { timeout }, async (t) => {
  const user = await piUser('no-such-program');
  t.after(() => user.remove());
  const pi = startRpc(user);
  await pi.hears(/no-such-program could not be started/);
  pi.send({ type: 'prompt', message: 'Go' });
  await user.model.asked();
  assert.throws(() => user.model.tool('send_input'));
  assert.equal(await user.model.call('bash', { command: 'echo own' }), 'own\n');
});

test('a pi that has no shell tool is given none', { timeout }, async (t) => {
  const user = await piUser();
  t.after(() => user.remove());
  startRpc(user, '--tools', 'read').send({ type: 'prompt', message: 'Go' });
  await user.model.asked();
  assert.deepEqual(
    user.model.tools.map((tool) => tool.name),
    ['read'],
  );
});

test(
  '/term shows the shell live while the model works, takes keys, and gives the screen back',
  { timeout },
  async (t) => {
    const user = await piUser();
    t.after(() => user.remove());
    // A second server, with a home of its own, is the terminal in which pi runs.
    const outer = user.start(
      [
        'env',
        `PWSH_TERMINAL_HOME=${user.home}/outer`,
        PROGRAM,
        'mcp',
        '--shell',
        'bash',
        '--port',
        '0',
        '--no-browser',
      ],
      'pipe',
    );
    const replies = on(createInterface(outer.stdout), 'line');
    let id = 0;
    const send = (message) => outer.stdin.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
    async function request(method, params) {
      send({ id: ++id, method, params });
      return JSON.parse((await replies.next()).value[0]).result;
    }
    const call = async (name, args) => (await request('tools/call', { name, arguments: args })).structuredContent;
    const type = (text, enter = true) => call('send_input', { text, enter, max_s: 0 });
    async function shows(pattern) {
      const began = Date.now();
      for (let screen; !pattern.test((screen = (await call('read_terminal', {})).output)); await delay(50)) {
        assert.ok(Date.now() - began < timeout / 3, `${pattern} is not in:\n${screen}`);
      }
    }
    await request('initialize', {
      protocolVersion: '2025-06-18',
      capabilities: {},
      clientInfo: { name: 'test', version: '1' },
    });
    send({ method: 'notifications/initialized' });

    await call('execute_command', {
      command: `unset PWSH_TERMINAL_HOME; pi --extension '${EXTENSION}' Go`,
      timeout: 0,
    });
    await user.model.asked();
    await user.model.call('bash', { command: 'seq -f row-%g 30' });
    await user.model.call('read_terminal', { lines: 20 });
    await shows(/25 earlier lines.*row-30.*read_terminal 20\s+17 earlier lines.*bash in .*project: ready/s);
    await type('/term');
    await shows(/Ctrl\+\] leaves/);
    await user.model.call('bash', { command: 'echo live-$((1 + 1))' });
    await shows(/live-2.*Ctrl\+\] leaves/s);
    await type('mine=by-hand; echo typed-$((1 + 1))');
    await shows(/typed-2/);
    await type('\x1d', false);
    await shows(/bash in .*project: ready/);
    assert.match(await user.model.call('bash', { command: 'echo $mine' }), /^by-hand\n/);
  },
);
