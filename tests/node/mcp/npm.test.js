// The npm packages, packed from the program under test, and run by npx away from the checkout.

import { Client } from '@modelcontextprotocol/sdk/client/index.js';
import { StdioClientTransport } from '@modelcontextprotocol/sdk/client/stdio.js';
import assert from 'node:assert/strict';
import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { after, before, test } from 'node:test';
import { removeFolder } from '../support/folders.js';

const PACK = join(import.meta.dirname, '..', '..', '..', 'packaging', 'npm', 'pack.js');
const cwd = mkdtempSync(join(tmpdir(), 'pwsh-terminal-'));
// Offline, since the names in the registry are not what is under test.
const npm = { npm_config_offline: 'true', npm_config_cache: join(cwd, 'cache'), npm_config_audit: 'false' };
const inherited = Object.entries(process.env).filter(([name]) => !/^npm_/.test(name));
const env = { ...Object.fromEntries(inherited), ...npm, PWSH_TERMINAL_HOME: join(cwd, 'home') };
const launcher = join(cwd, 'node_modules', '.bin', 'pwsh-terminal');
const readJson = (...path) => JSON.parse(readFileSync(join(cwd, ...path)));

before(() => {
  execFileSync(process.execPath, [PACK, cwd, dirname(resolve(process.env.PWSH_TERMINAL_BIN))], { env });
  execFileSync(process.execPath, [PACK, cwd], { env });
  writeFileSync(join(cwd, 'package.json'), '{}');
  const tarballs = readdirSync(cwd).filter((name) => name.endsWith('.tgz'));
  execFileSync('npm', ['install', ...tarballs], { cwd, env });
});
after(() => removeFolder(cwd));

test('npx starts the server as server.json says, and it runs a command', async () => {
  const { name, version, packages } = readJson('server.json');
  const manifest = readJson('node_modules', packages[0].identifier, 'package.json');
  assert.deepEqual([manifest.mcpName, manifest.version, packages[0].version], [name, version, version]);

  const flags = ['--shell', 'sh', '--port', '0', '--no-browser'];
  const args = [packages[0].identifier, ...packages[0].packageArguments.map(({ value }) => value), ...flags];
  const client = new Client({ name: 'outside-client', version: '1' });
  await client.connect(new StdioClientTransport({ command: packages[0].runtimeHint, args, cwd, env }));
  try {
    const { structuredContent } = await client.callTool({ name: 'execute_command', arguments: { command: 'echo hé' } });
    assert.deepEqual([structuredContent.output, client.getServerVersion().version], ['hé', version]);
  } finally {
    await client.close();
  }
});

test('exit codes and signals pass through the launcher', async () => {
  assert.equal(spawnSync(launcher, ['no-such-command'], { env }).status, 2);
  const serve = spawn(launcher, ['serve', '--shell', 'sh', '--port', '0', '--no-browser'], { cwd, env });
  const [url] = await once(serve.stdout, 'data');
  assert.ok((await fetch(String(url))).ok);
  serve.kill();
  assert.deepEqual(await once(serve, 'close'), [0, null]);
});

test('a missing platform package is named', () => {
  const name = `pwsh-terminal-${process.platform}-${process.arch}`;
  rmSync(join(cwd, 'node_modules', name), { recursive: true });
  const { status, stderr } = spawnSync(launcher, ['--version'], { env, encoding: 'utf8' });
  assert.equal(status, 1);
  assert.match(stderr, new RegExp(`${name} is missing`));
});
