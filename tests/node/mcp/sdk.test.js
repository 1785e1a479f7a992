// The official TypeScript SDK as an outside client, over both transports.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { overHttp, overStdio } from '../support/server.js';

/** Asserts the named fields, each by equality or by a pattern. */
function has(actual, expected) {
  for (const [name, value] of Object.entries(expected)) {
    const message = `${name} should be ${value} in ${JSON.stringify(actual)}`;
    if (value instanceof RegExp) assert.match(actual[name] ?? '', value, message);
    else assert.deepEqual(actual[name], value, message);
  }
}

/** A command that runs until the file `name` appears. */
const untilFile = (name) => `while (-not (Test-Path ${name})) { Start-Sleep -Milliseconds 20 }`;

for (const [transport, start] of Object.entries({ stdio: overStdio, 'streamable HTTP': overHttp })) {
  describe(`over ${transport}`, () => {
    let server, ai;
    before(async () => {
      server = await start({ BROWSER: 'true' });
      ai = server.ai;
    });
    after(() => server?.stop());

    test('the instructions name the shell, and each tool describes itself', () => {
      assert.match(ai.client.getInstructions(), /PowerShell 7/);
      assert.equal(ai.client.getServerVersion().name, 'pwsh-terminal');
      for (const { name, description, inputSchema, outputSchema, annotations } of ai.tools) {
        assert.ok(description && annotations, name);
        assert.deepEqual([inputSchema.type, outputSchema?.type], ['object', 'object'], name);
      }
    });

    test('commands share one shell, and a failure is data', async () => {
      has(await ai.run('$kept = 6 * 7'), { status: 'completed', exit_code: 0, success: true, output: '' });
      has(await ai.run('"日本 $kept"'), { output: '日本 42', cwd: server.cwd });
      has(await ai.run('node -e "process.exit(3)"'), { exit_code: 3, success: false });
      has(await ai.run('if ($true) {'), { success: false, output: /Missing closing/ });
      has(await ai.call('get_terminal_status'), { alive: true, cwd: server.cwd, web_url: /#token=/ });
    });

    test('long output is reduced, and the rest can be read', async () => {
      const { command_id, output, omitted_lines } = await ai.run('1..3000 | % { "row $_" }');
      assert.ok(omitted_lines > 0 && output.length <= 8000);
      const page = await ai.call('get_command_output', { command_id, offset: 1500, limit: 2 });
      has(page, { output: 'row 1501\nrow 1502', total_lines: 3000, next_offset: 1502 });
      has(await ai.call('read_terminal', { mode: 'scrollback', lines: 5 }), { output: /row 3000/ });
    });

    test('a program is answered with text and with keys', async () => {
      has(await ai.run('$a = Read-Host One; $b = Read-Host Two; "$a+$b"'), { state: 'AWAITING_INPUT', tail: /One:/ });
      has(await ai.call('send_input', { text: 'x' }), { status: 'running', tail: /Two:/ });
      has(await ai.call('send_keys', { keys: ['y', 'enter'] }), { exit_code: 0, output: /x\+y$/ });
    });

    test('a running command is waited on, never typed into, and interrupted', async () => {
      has(await ai.run('"up" + "!"; Start-Sleep 600', { timeout: 1 }), { status: 'running', exit_code: null });
      has(await ai.call('wait_for', { pattern: 'up!' }), { matched: true });
      has(await ai.refusal('wait_for', { pattern: 'never', timeout: 0.1 }), { matched: false });
      has(await ai.refusal('execute_command', { command: '1' }), { status: 'busy' });
      has(await ai.call('send_interrupt'), { status: 'interrupt_sent' });
      has(await ai.call('poll'), { exit_code: 130 });
    });

    test('a long wait sends progress, and a cancelled call leaves its command running', async () => {
      const cancel = new AbortController();
      const options = { signal: cancel.signal, onprogress: () => cancel.abort('seen progress') };
      const command = `${untilFile('go')}; 'went on'`;
      await assert.rejects(ai.call('execute_command', { command }, options), /seen progress/);
      const polled = ai.call('poll');
      await ai.client.ping();
      writeFileSync(join(server.cwd, 'go'), '');
      has(await polled, { exit_code: 0 });
      has(await ai.call('read_terminal'), { output: /^went on$/m });
    });

    test('scripts are saved, run and deleted', async () => {
      has(await ai.call('save_script', { name: 'greet', content: '"hello $($args[0])"' }), { saved: 'greet' });
      has(await ai.call('run_script', { name: 'greet', args: ['a b'] }), { output: 'hello a b' });
      has((await ai.call('list_scripts')).scripts[0], { name: 'greet', times_used: 1 });
      has(await ai.call('delete_script', { name: 'greet' }), { deleted: 'greet' });
    });

    test('commands are found by conversation and in the history', async () => {
      const { conversation_id } = await ai.call('start_conversation', { label: 'chores' });
      const { command_id } = await ai.run("'needle'");
      has(await ai.call('end_conversation', { conversation_id }), { ended: conversation_id });
      has((await ai.call('list_conversations')).conversations[0], { id: conversation_id, label: 'chores' });
      has((await ai.call('get_conversation_commands', { conversation_id })).commands[0], { command_id });
      has((await ai.call('get_command_history', { query: 'needle' })).commands[0], { command_id, source: 'ai' });
    });

    test('a second session is opened, resized, restarted and closed', async () => {
      const session = 'second';
      has(await ai.call('open_session', { session, shell: 'bash', env: { GIVEN: 'yes' } }), { session });
      has(await ai.call('resize_terminal', { session, cols: 123, rows: 33 }), { cols: 123, rows: 33 });
      has(await ai.run('echo $GIVEN; stty size', { session }), { output: 'yes\n33 123', session });
      has(await ai.call('restart_session', { session }), { restarted: true });
      const { sessions } = await ai.call('list_sessions', { stats: true });
      assert.deepEqual(sessions.map((row) => row.session).sort(), ['main', session]);
      has(await ai.call('close_session', { session }), { closed: [session] });
    });

    test('files are written, and a command runs outside the terminal', async () => {
      has(await ai.call('write_file', { path: 'note.txt', content: 'é\n' }), { bytes: 3 });
      assert.equal(readFileSync(join(server.cwd, 'note.txt'), 'utf8'), 'é\n');
      has(await ai.call('edit_file', { path: 'note.txt', old: 'é', new: 'é!' }), { replaced: 1 });
      has(await ai.call('read_file', { path: 'note.txt' }), { content: /^é!/, total_lines: 1 });
      const result = await ai.call('run_command', { command: 'cat note.txt; echo no >&2; exit 4', shell: 'bash' });
      has(result, { exit_code: 4, stdout: /^é/, stderr: /^no/, timed_out: false });
    });

    test('the terminal is opened and shared', async () => {
      has(await ai.call('open_terminal'), { opened: true, url: /#token=/ });
      has(await ai.call('share_terminal', { access: 'view' }), { url: /guest=1/ });
    });

    test('a call that cannot be carried out names its cause, and runs nothing', async () => {
      has(await ai.refusal('execute_command', {}), { error: /command/ });
      has(await ai.refusal('execute_command', { command: 'New-Item ran', timeout: 'soon' }), { error: /timeout/ });
      has(await ai.refusal('get_command_output', { command_id: 'nope' }), { error: /nope/ });
      has(await ai.refusal('poll', { session: 'absent' }), { error: /absent.*main/s });
      const unknown = await ai.client.callTool({ name: 'no_such_tool' }).then(JSON.stringify, String);
      assert.match(unknown, /no_such_tool/);
      assert.ok(!existsSync(join(server.cwd, 'ran')));
    });

    test('the tests above had a valid result from every tool, and nothing stray came', () => {
      assert.deepEqual([...ai.succeeded].sort(), ai.tools.map(({ name }) => name).sort());
      assert.deepEqual(ai.faults, []);
    });

    if (start === overHttp) {
      test('a missing or wrong token is refused', async () => {
        for (const headers of [{}, { Authorization: 'Bearer wrong' }]) {
          assert.equal((await fetch(`${server.origin}/mcp`, { method: 'POST', headers })).status, 401);
        }
      });
    }
  });
}
