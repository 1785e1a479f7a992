// Takes docs/screenshot.png of a real session. The argument is the folder to make for its little project.

import { execSync } from 'node:child_process';
import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { Tab, launch, newProfile } from '../support/browser.js';
import { overHttp } from '../support/server.js';

const project = process.argv[2] ?? join(tmpdir(), 'shop');
const cart = (sum) => `export const total = (items) =>\n  items.reduce((sum, item) => ${sum}, 0);\n`;
const FILES = {
  'package.json': '{"type": "module"}',
  'cart.js': cart('sum + item.price'),
  'cart.test.js': `import assert from 'node:assert';
import { test } from 'node:test';
import { total } from './cart.js';
test('an empty cart costs nothing', () => assert.equal(total([]), 0));
test('a total counts each quantity', () => assert.equal(total([{ price: 4, quantity: 3 }]), 12));`,
  'deploy.ps1': `param($Target)
Write-Host "Packed $((Get-ChildItem *.js).Count) files for $Target" -ForegroundColor Cyan
$null = Read-Host "Password for $Target" -AsSecureString`,
};

mkdirSync(project);
const [server, browser] = await Promise.all([overHttp({ PWSH_TERMINAL_CWD: project }), launch()]);
try {
  for (const [name, content] of Object.entries(FILES)) writeFileSync(join(project, name), content);
  execSync('git init --quiet && git add .', { cwd: project });
  writeFileSync(join(project, 'cart.js'), cart('sum + item.price * item.quantity'));

  const { run } = server.ai;
  const look = { colorScheme: 'dark', viewport: { width: 980, height: 600 }, deviceScaleFactor: 1.5 };
  const tab = new Tab(await (await newProfile(browser, look)).newPage());
  await tab.page.goto(server.url);
  await tab.settled();
  await run('Start-Sleep 600', { session: 'dev-server', timeout: 1 });
  await run('node --test');
  await tab.enter('git --no-pager diff');
  await tab.sees('item.quantity');
  await tab.ready();
  await run('Get-Content deploy.json');
  await run('./deploy.ps1 -Target staging');
  await tab.shows('#elapsed', '2 s');
  await tab.page.screenshot({ path: fileURLToPath(new URL('../../../docs/screenshot.png', import.meta.url)) });
} finally {
  await Promise.all([browser.close(), server.stop()]);
  rmSync(project, { recursive: true });
}
