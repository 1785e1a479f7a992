// What tells the person that they are needed, or that others are there.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { recordNotifications } from '../support/browser.js';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const sign = (tab, name) => tab.page.locator('#sign').getByRole('button', { name });

test('each wait in another session has a sign that leads there, or can be hidden', async () => {
  const tab = await fixture.open();
  for (const [session, command] of Object.entries({ asks: 'read -p Name:', locks: 'read -s -p Password:' })) {
    await fixture.call('open_session', { session, shell: 'bash' });
    await fixture.run(command, { session });
  }
  await sign(tab, 'Password needed in locks').waitFor();
  await sign(tab, 'Waiting for input in asks').click();
  await tab.cursorAfter('Name:');
  await tab.enter('Ada');
  await tab.ready();
  assert.equal((await fixture.run('echo $REPLY', { session: 'asks' })).output, 'Ada');
  await sign(tab, 'Hide this sign').click();
  await tab.titleIs(/^asks · pwsh-terminal$/);
  assert.ok(await tab.page.locator('#sign').isHidden());
});

test('the person’s own command that asks after they have left gets a sign', async () => {
  const tab = await fixture.openSession('own', 'bash');
  await tab.ready();
  await tab.enter('until [ -e later ]; do sleep 0.1; done; read -p Continue?');
  await tab.shows('#activity', 'Running');
  await tab.press('Alt+PageDown');
  await tab.shows('#shell', 'pwsh');
  await fixture.run('touch later');
  await sign(tab, 'Waiting for input in own').waitFor();
});

test('a sign stays put while a program asks again and again', async () => {
  const tab = await fixture.openSession('repl', 'bash');
  await fixture.run('while read -p "again? " answer; do sleep 0.2; done', { session: 'repl' });
  const first = await sign(tab, 'Waiting for input').elementHandle();
  for (const text of ['a', 'b', 'c']) await fixture.call('send_input', { text, session: 'repl' });
  await tab.sees('again? c');
  assert.ok(await first.evaluate((button) => button.isConnected));
  await tab.press('Control+d');
  await tab.page.locator('#sign').waitFor({ state: 'hidden' });
});

test('a wait raises a notification that leads to its session, and ends with it', async () => {
  const tab = await fixture.open({ permissions: ['notifications'] });
  await recordNotifications(tab);
  await fixture.call('open_session', { session: 'away', shell: 'bash' });
  await fixture.run('read -p Name:', { session: 'away' });
  await tab.until(() => window.notifications.length === 1);
  assert.equal(await tab.page.evaluate(() => window.notifications[0].title), 'Waiting for input in away');
  await tab.page.evaluate(() => window.notifications[0].dispatchEvent(new Event('click')));
  await tab.cursorAfter('Name:');
  await tab.enter('Ada');
  await tab.until(() => window.notifications.every(({ closed }) => closed));
});

test('the strip and the bar show that a session is shared, and with how many', async () => {
  const owner = await fixture.open();
  const { url } = await fixture.call('share_terminal', { access: 'view' });
  await owner.shows('#shared', 'Shared to watch, 0 guests');
  const guests = [await fixture.visit(url), await fixture.visit(url)];
  await owner.shows('#shared', '2 guests');
  await guests[0].page.close();
  await owner.page.getByRole('link', { name: 'main: pwsh, ready, shared to watch, 1 guest' }).waitFor();
  await owner.page.click('#shared');
  await owner.button('Link to type').click();
  await owner.shows('#share-state', 'Shared to type, 0 guests');
  await owner.button('Stop sharing').click();
  await owner.shows('#share-state', 'Not shared');
  assert.ok(await owner.page.locator('#shared').isHidden());
});
