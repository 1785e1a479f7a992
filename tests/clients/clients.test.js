// Each real client, set up by `install`. All that is asserted is what the client sends its model.

import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout as delay } from 'node:timers/promises';
import { CLIENTS, User } from './user.js';

const timeout = 120_000;
const SERVER = `const server = require('http').createServer((request, response) => {
  response.end('served', () => request.url === '/quit' && process.exit(7));
});
server.listen(0, '127.0.0.1', () => console.log('listening on port ' + server.address().port));`;

for (const [name, prepare] of Object.entries(CLIENTS)) {
  describe(name, () => {
    let user, model, commandLine, client, server;

    /** The result must reach the model whole, whatever the client puts around it. */
    async function call(tool, args) {
      const text = await model.call(tool, args);
      const json = /\{.*\}/s.exec(text)?.[0];
      assert.doesNotThrow(() => JSON.parse(json), `the model got: ${text}`);
      return JSON.parse(json);
    }
    const run = (command, args) => call('execute_command', { command, ...args });

    before(
      async () => {
        user = await User.create();
        model = user.model;
        commandLine = prepare(user);
        user.env.SSH_AUTH_SOCK = join(user.home, 'agent');
        user.env.BROWSER = user.write(
          'browser',
          '#!/bin/sh\necho "$1" >"$HOME/new" && mv "$HOME/new" "$HOME/opened"\n',
          0o755,
        );
        assert.match(user.cli('install', name, '--port', '0'), /keep_minutes: 60/);
        client = user.start(commandLine);
        await model.asked();
      },
      { timeout },
    );
    after(() => user?.remove());

    test('the model is offered the tools, and told the shell and the system', () => {
      assert.match(model.tool('execute_command').description, /PowerShell 7.* on (Linux|macOS)/);
    });

    test('a command gives its output and exit code, and its variables last', { timeout }, async () => {
      const failed = await run(`$kept = 6 * 7; 'héllo'; sh -c 'exit 3'`);
      assert.deepEqual([failed.output, failed.exit_code, failed.cwd], ['héllo', 3, user.project]);
      // Gemini CLI adds this argument to every tool.
      assert.equal((await run('$kept', name === 'gemini' ? { wait_for_previous: true } : {})).output, '42');
    });

    test('the ssh agent and the browser are found', { timeout }, async () => {
      assert.equal((await run('$env:SSH_AUTH_SOCK -eq "$HOME/agent"')).output, 'True');
      const opened = join(user.home, 'opened');
      while (!existsSync(opened)) await delay(20);
      assert.match(readFileSync(opened, 'utf8'), /^http:\/\/localhost:\d+\/#token=/);
    });

    test('a question is shown and answered', { timeout }, async () => {
      const asked = await run(`"Hello, $(Read-Host 'Your name')"`);
      assert.equal(asked.state, 'AWAITING_INPUT');
      assert.match(asked.tail, /Your name/);
      assert.match((await call('send_input', { text: 'Zoë' })).output, /Hello, Zoë/);
    });

    test('long output arrives reduced with its error, and the client cuts no page of it', { timeout }, async () => {
      const line = (index) => (index === 3000 ? 'error: the disk is on fire' : `"step ${index}": "C:\\a\\${index}"`);
      writeFileSync(join(user.project, 'log'), Array.from({ length: 6000 }, (_, index) => line(index)).join('\n'));
      writeFileSync(join(user.project, 'build'), 'cat log; exit 1');
      const { output, command_id } = await run('sh build');
      assert.match(output, /the disk is on fire/);
      assert.ok(output.length <= 8000);
      const page = await call('get_command_output', { command_id, raw: true });
      assert.equal(page.output.split('\n').at(-1), line(page.next_offset - 1));
    });

    test('a background server runs beside the shell', { timeout }, async () => {
      writeFileSync(join(user.project, 'server.cjs'), SERVER);
      const { session, command_id } = await run('node server.cjs', { background: true });
      const { output } = await call('wait_for', { session, pattern: 'listening on port \\d+' });
      server = { session, command_id, url: `http://127.0.0.1:${/\d+/.exec(output)[0]}` };
      assert.equal((await run(`Invoke-RestMethod -NoProxy ${server.url}`)).output, 'served');
    });

    test('the server and the shell outlive the client, which hears what ended meanwhile', { timeout }, async () => {
      model.finish();
      assert.equal(await client.ended, 0, client.printed);
      assert.equal(await (await fetch(`${server.url}/quit`)).text(), 'served');
      client = user.start(commandLine);
      await model.asked();
      const { output, finished } = await run('$kept');
      assert.equal(output, '42');
      assert.deepEqual(finished, [{ command_id: server.command_id, session: server.session, exit_code: 7 }]);
    });
  });
}
