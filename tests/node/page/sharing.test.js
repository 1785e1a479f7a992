// Whose turn it is, the strip of sessions, and use without a mouse.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const currentIs = (tab, name) => tab.shows('#sessions [aria-current=page]', name);

test('the status line says who runs what, where and for how long, and interrupts it', async () => {
  const tab = await fixture.open();
  await tab.shows('#shell', 'pwsh');
  await tab.shows('#cwd', fixture.server.cwd);
  const result = fixture.run('Start-Sleep 600');
  await tab.shows('#activity', /Running.*AI.*Start-Sleep 600/);
  await tab.shows('#elapsed', /^\d+ s$/);
  await tab.button('Interrupt').click();
  assert.equal((await result).exit_code, 130);
  await tab.shows('#activity', 'Ready');
  await tab.focusIs('textarea');
});

test('while the person has control the AI can read but not type, and every tab shows it', async () => {
  const [tab, other] = [await fixture.open(), await fixture.open()];
  await tab.button('Take control').click();
  await other.shows('#held', 'The AI can read, but not type');
  assert.match((await fixture.refusal('execute_command', { command: '1' })).error, /control/);
  await tab.enter("'my-' + 'turn'");
  await tab.sees('my-turn');
  await tab.ready();
  assert.match((await fixture.call('read_terminal')).output, /my-turn/);
  await other.press('Control+Shift+X');
  await tab.button('Take control').waitFor();
  assert.equal((await fixture.run('1 + 1')).output, '2');
});

test('a password prompt shows a sign and changes the title, and what is typed stays hidden', async () => {
  const tab = await fixture.open();
  assert.ok((await fixture.run('(Read-Host Password -AsSecureString).Length')).hidden_input);
  await tab.shows('#sign', 'Password needed');
  await tab.titleIs(/^🔒 Password needed/);
  await tab.enter('swordfish');
  await tab.sees(/^9\s*$/);
  await tab.ready();
  await tab.titleIs(/^main · pwsh-terminal$/);
  assert.ok(await tab.page.locator('#sign').isHidden());
  assert.doesNotMatch((await tab.page.content()) + JSON.stringify(await fixture.call('poll')), /swordfish/);
});

test('the person is told of the AI’s unanswered prompt, and can answer it', async () => {
  const tab = await fixture.open();
  await fixture.run("'hi-' + (Read-Host Name)");
  await tab.shows('#sign', 'Waiting for input');
  await tab.titleIs(/^● Waiting for input/);
  await tab.enter('there');
  await tab.sees('hi-there');
  await tab.ready();
});

test('sessions are opened, switched and closed from the strip', async () => {
  const tab = await fixture.open();
  await fixture.run("'in-' + 'main'");
  await tab.button('New session').click();
  await tab.page.getByLabel('Name').fill('build');
  await tab.page.getByLabel('Shell', { exact: true }).fill('no-such-shell');
  await tab.press('Enter');
  await tab.shows('#new-problem', 'no-such-shell');
  await tab.page.getByLabel('Shell', { exact: true }).fill('bash');
  let opened = 0;
  tab.page.on('request', (request) => (opened += Boolean(request.postData()?.includes('open_session'))));
  await tab.page.locator('#new-session-form').evaluate((form) => [form.requestSubmit(), form.requestSubmit()]);
  await currentIs(tab, 'build');
  assert.equal(opened, 1, 'a second Enter asks for no second session');
  await fixture.run('echo in-$PWSH_TERMINAL_SESSION', { session: 'build' });
  await tab.page.reload();
  await tab.sees('in-build');
  await tab.shows('#shell', 'bash');
  await currentIs(tab, 'build');
  assert.doesNotMatch(await tab.screen(), /in-main/);

  await tab.press('Alt+PageDown');
  await tab.sees('in-main');
  await fixture.run('read -s -p Password:', { session: 'build' });
  await tab.page.getByRole('link', { name: 'build: bash, waiting for a password' }).waitFor();
  await tab.titleIs(/Password needed in build/);

  await tab.button('Close build').click();
  await tab.button('Close session').click();
  await tab.button('Close build').waitFor({ state: 'detached' });
  await tab.titleIs(/^main/);
  assert.deepEqual(
    (await fixture.call('list_sessions')).sessions.map(({ session }) => session),
    ['main'],
  );
});

test('a tab whose session is closed or unknown says so, and leads back', async () => {
  await fixture.call('open_session', { session: 'brief', shell: 'bash' });
  const tab = await fixture.visit(`${fixture.server.url}&session=brief`);
  await tab.settled();
  await fixture.call('close_session', { session: 'brief' });
  await tab.shows('#outage', '“brief” was closed');
  await tab.page.reload();
  await tab.shows('#outage', 'There is no session “brief”');
  await tab.press('Control+Shift+M');
  await tab.press('Enter');
  await currentIs(tab, 'main');
  await tab.focusIs('textarea');
});

test('the buttons are reached by keyboard, each has a name, and a screen reader can read the terminal', async () => {
  const tab = await fixture.open();
  await tab.press('Control+Shift+M');
  await tab.focusIs('#open-search');
  await tab.press('Escape');
  await tab.focusIs('textarea');
  for (const key of ['Control+Shift+M', 'Tab', 'Tab', 'Tab', 'Tab', 'Tab', 'Enter']) await tab.press(key);
  await tab.shows('#shortcuts', 'Search the scrollback');
  await tab.page.getByLabel('Screen reader mode').press('Space');
  await tab.press('Escape');
  await tab.focusIs('textarea');
  await fixture.run("'read-' + 'aloud'");
  await tab.shows('.xterm-accessibility-tree [role=listitem]', 'read-aloud');

  const nameless = await tab.page.locator('button, input, a, dialog').evaluateAll((controls) => {
    const named = (control) => control.ariaLabel || control.hasAttribute('aria-labelledby') || control.labels?.length;
    return controls
      .filter((control) => !named(control) && !control.textContent.trim())
      .map(({ outerHTML }) => outerHTML);
  });
  assert.deepEqual(nameless, []);
});
