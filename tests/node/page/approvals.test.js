// The prompt for an approval, and the dialog of the mode and the rules.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { recordNotifications } from '../support/browser.js';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture({ settings: { approvals: { mode: 'writes', allow: ['Clear-Host'], deny: ['shred'] } } });

const closed = (tab) => tab.page.locator('#approval').waitFor({ state: 'hidden' });

test('the prompt shows the exact text, its place and the part that asks, and it runs once allowed', async () => {
  const [tab, other] = [await fixture.open({ permissions: ['notifications'] }), await fixture.openSession('other')];
  await recordNotifications(tab);
  const command = 'Get-Date | Out-Null; New-Item once.txt';
  const result = fixture.run(command);
  await other.shows('#approval-title', 'outside-client wants to run this');
  await tab.shows('#approval-text mark', 'New-Item once.txt');
  assert.equal(await tab.page.textContent('#approval-text'), command);
  await tab.shows('#approval-facts', `SessionmainDirectory${fixture.server.cwd}`);
  await tab.shows('#approval-reasons', 'New-Item');
  await tab.titleIs(/^● Approval needed/);
  assert.equal(await tab.page.evaluate(() => window.notifications[0].title), 'Approval needed');
  await other.page.reload();
  assert.ok(!fixture.exists('once.txt'));
  await other.button('Allow once').click();
  assert.equal((await result).exit_code, 0);
  assert.ok(fixture.exists('once.txt'));
  await closed(tab);
  await tab.titleIs(/^main/);
});

test('keys that were being typed never answer, and the keyboard can refuse with a note', async () => {
  const tab = await fixture.open();
  const result = fixture.refusal('execute_command', { command: 'New-Item refused.txt' });
  await tab.button('Allow once').click({ trial: true });
  await tab.page.keyboard.type("'y' # a \n");
  await tab.sees(/^y\s*$/);
  await tab.press('Control+Shift+A');
  await tab.page.keyboard.type('y \n');
  assert.ok(await tab.button('Allow once').isEnabled());
  await tab.press('Tab');
  await tab.enter('use the other folder');
  const { status, error } = await result;
  assert.equal(status, 'denied');
  assert.match(error, /use the other folder/);
  assert.ok(!fixture.exists('refused.txt'));
  await tab.focusIs('textarea');
});

test('a double click answers only the request that was shown', async () => {
  const tab = await fixture.open();
  await fixture.call('open_session', { session: 'second' });
  const first = fixture.run('New-Item first.txt');
  await tab.shows('#approval-text', 'first.txt');
  const second = fixture.refusal('execute_command', { command: 'New-Item second.txt', session: 'second' });
  await tab.shows('#approval-queue', '1 of 2');
  await tab.button('Allow once').dblclick({ delay: 60 });
  await first;
  await tab.shows('#approval-text', 'second.txt');
  await tab.button('Refuse').click();
  assert.equal((await second).status, 'denied');
});

test('a file write shows its change, with invisible characters and markup as text', async () => {
  const path = join(fixture.server.cwd, 'access.txt');
  writeFileSync(path, 'role = user\n');
  const tab = await fixture.open();
  const content = 'role = \u202eadmin\u200b\u200b\u00a0<img src=x>\n';
  const result = fixture.call('write_file', { path, content });
  await tab.shows('#approval .removed', '-role = user');
  await tab.shows('#approval .added', '+role = U+202EadminU+200B ×2U+00A0<img src=x>');
  await tab.button('Allow once').click();
  await result;
  assert.equal(readFileSync(path, 'utf8'), content);
});

test('a prefix is allowed from now on, until the person removes it', async () => {
  const tab = await fixture.open();
  const first = fixture.run('touch a.txt');
  await tab.page.getByRole('button', { name: 'Always allow touch' }).click();
  await first;
  await fixture.run('touch a.txt');

  await tab.button('Approvals').click();
  await tab.shows('#rules-configured', /shred\s*deny/);
  await tab.page.getByRole('button', { name: /^Remove touch/ }).click();
  await tab.page.locator('#rules-remembered li').waitFor({ state: 'detached' });
  await tab.press('Escape');
  const again = fixture.refusal('execute_command', { command: 'touch a.txt' });
  await tab.button('Refuse').click();
  await again;
});

test('a guest is not asked, and the owner can change the mode', async () => {
  const tab = await fixture.open();
  const shared = fixture.call('share_terminal', { access: 'control' });
  await tab.button('Allow once').click();
  const guest = await fixture.visit((await shared).url);
  await guest.settled();
  const refused = fixture.refusal('execute_command', { command: 'New-Item mode.txt' });
  await tab.button('Refuse').click({ trial: true });
  assert.ok(await guest.page.locator('#approval').isHidden());
  await tab.button('Refuse').click();
  await refused;

  await tab.button('Approvals').click();
  await tab.shows('#rules', 'Ask me before');
  assert.ok(await tab.page.getByLabel('not known to only read').isChecked());
  await Promise.all([
    tab.page.waitForResponse('**/call').then((response) => response.finished()),
    tab.page.getByLabel('Only what a rule asks for').check(),
  ]);
  assert.equal((await fixture.run('New-Item mode.txt')).exit_code, 0);
});
