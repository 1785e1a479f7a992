// Where the person's keys go while the AI works, and how they stop the AI.

import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const touch = (name) => writeFileSync(join(fixture.server.cwd, name), '');

test('a line begun before the AI’s command is shown while it is held, and then runs whole', async () => {
  const tab = await fixture.open();
  await tab.page.keyboard.type('echo do not ');
  await tab.cursorAfter('do not ');
  const result = fixture.run("while (-not (Test-Path go)) { sleep 0.05 }; 'ours'");
  await tab.shows('#activity', 'Running');
  await tab.page.keyboard.type('touch alone');
  await tab.shows('#keys', /wait for the prompt.*touch alone/);
  await tab.press('Enter');
  await tab.shows('#keys', 'Runs after the AI’s command');
  touch('go');
  assert.equal((await result).output, 'ours');
  await tab.sees(/^alone/);
  await tab.ready();
  assert.ok(await tab.page.locator('#keys').isHidden());
  assert.ok(!fixture.exists('alone'));
});

test('the rest of a password whose prompt has ended goes nowhere, and the page says so', async () => {
  const tab = await fixture.openSession('secret', 'bash');
  await fixture.run("read -s -t 3 -p 'Password: '", { session: 'secret' });
  await tab.shows('#sign', 'Password needed');
  while (!(await tab.page.locator('#status.ready').count())) await tab.page.keyboard.type('k', { delay: 100 });
  await tab.page.keyboard.type('Zq-private');
  await tab.shows('#keys', 'goes nowhere');
  assert.doesNotMatch(await tab.page.content(), /Zq-private/);
  await tab.press('Enter');
  await tab.page.locator('#keys').waitFor({ state: 'hidden' });
  assert.doesNotMatch(JSON.stringify(await fixture.run('true', { session: 'secret' })) + (await tab.screen()), /Zq-/);
});

test('control lasts while the person looks at another session', async () => {
  const tab = await fixture.openSession('mine', 'bash');
  await tab.button('Take control').click();
  await tab.button('Hand back').waitFor();
  await tab.press('Alt+PageDown');
  await tab.shows('#shell', 'pwsh');
  // Longer than control outlasts the person's last tab.
  await fixture.run('Start-Sleep 4');
  await fixture.refusal('execute_command', { command: 'true', session: 'mine' });
  await fixture.refusal('resize_terminal', { cols: 150, rows: 30, session: 'mine' });
  await tab.press('Alt+PageDown');
  await tab.button('Hand back').click();
  await tab.button('Take control').waitFor();
});

test('the AI is paused everywhere, which every session shows, until the person resumes it', async () => {
  const [tab, other] = [await fixture.open(), await fixture.openSession('other', 'bash')];
  await tab.button('Pause the AI everywhere').click();
  await other.shows('#held', 'The AI is paused everywhere');
  await fixture.refusal('execute_command', { command: 'touch paused', session: 'new' });
  await fixture.refusal('write_file', { path: 'paused', content: '' });
  assert.ok(!fixture.exists('paused'));
  await other.ready();
  await other.enter('echo still-$((1+1))');
  await other.sees('still-2');
  await other.button('Resume the AI').click();
  await tab.button('Pause the AI everywhere').waitFor();
  assert.equal((await fixture.run('1 + 1')).output, '2');
});
