// A tab that has lost its server or its session.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const sessionsShown = (tab) => tab.page.locator('#sessions li').count();

test('a lost connection says what to do, leaves the scrollback to search, and mends itself', async () => {
  const tab = await fixture.open();
  await fixture.run("'left-' + 'behind'");
  await tab.sees('left-behind');
  await fixture.server.down();
  await tab.shows('#outage', /Connection lost.*pwsh-terminal serve/s);
  assert.equal(await sessionsShown(tab), 0);
  await tab.enter('$typedWhileDown = 1');
  await tab.press('Control+Shift+F');
  await tab.page.fill('#search-text', 'left-behind');
  await tab.shows('#search-tally', '1 of 1');
  await fixture.server.up();
  await tab.page.locator('#outage').waitFor({ state: 'hidden' });
  assert.equal((await fixture.run('"back[$typedWhileDown]"')).output, 'back[]');
  await tab.sees('back[]');
});

test('a server that hangs is noticed, keys are dropped, and the tab recovers with it', async (t) => {
  const tab = await fixture.open();
  t.after(() => fixture.server.signal('SIGCONT'));
  fixture.server.signal('SIGSTOP');
  await tab.shows('#outage', 'The server does not answer');
  assert.equal(await sessionsShown(tab), 0);
  await tab.enter('$typedWhileHung = 1');
  fixture.server.signal('SIGCONT');
  await tab.ready();
  assert.equal((await fixture.run('"[$typedWhileHung]"')).output, '[]');
  assert.equal(await sessionsShown(tab), 1);
});

test('a quiet server answers the heartbeat', async () => {
  const tab = await fixture.visit('about:blank');
  const opened = tab.page.waitForEvent('websocket');
  await tab.page.goto(fixture.server.url);
  await (await opened).waitForEvent('framereceived', ({ payload }) => payload === '{"type":"pong"}');
  assert.ok(await tab.page.locator('#toast').isHidden());
});

test('the rest of a line that a lost connection cut never runs', async () => {
  const tab = await fixture.open();
  // However long the restart takes, the person has not paused.
  await tab.page.evaluate(() => void (performance.now = () => 1));
  await tab.page.keyboard.type('echo ');
  await fixture.server.down();
  await tab.shows('#outage', 'Connection lost');
  await fixture.server.up();
  await tab.ready();
  await tab.enter('touch half');
  await tab.toasts('the rest of it is dropped');
  await tab.enter("'next-' + 'line'");
  await tab.sees('next-line');
  assert.ok(!fixture.exists('half'));
});

test('keys typed as the session is closed go nowhere', async () => {
  const tab = await fixture.openSession('doomed', 'bash');
  await tab.page.keyboard.type('echo');
  await fixture.call('close_session', { session: 'doomed' });
  await tab.shows('#outage', '“doomed” was closed');
  await tab.page.keyboard.type(' one\ttwo\n', { delay: 30 });
  await tab.page.keyboard.type('touch strayed\n', { delay: 30 });
  assert.match(tab.page.url(), /session=doomed/);
  assert.equal(await sessionsShown(tab), 0);
  await tab.button('Open the main session').click();
  await tab.ready();
  assert.equal((await fixture.run('Test-Path strayed')).output, 'False');
});
