// The panel's history and scripts.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

async function openHistory(tab, query) {
  await tab.press('Control+Shift+H');
  await tab.page.fill('#panel-search', query);
}

async function choose(tab, query) {
  await openHistory(tab, query);
  await tab.press('Enter');
  await tab.page.locator('#panel').waitFor({ state: 'hidden' });
}

test('history is searched, and a choice goes on the command line without running', async () => {
  await fixture.run("$runs++; 'walrus ' + $runs");
  await fixture.run("throw 'walrus trouble'");
  const tab = await fixture.open();
  await tab.press('Control+Shift+H');
  await tab.focusIs('#panel-search');
  await tab.page.keyboard.type('walrus');
  await tab.lists(2);
  await tab.page.getByLabel('Failed').check();
  await tab.lists(1);
  await tab.shows('.entry', /walrus trouble.*exit 1/);
  await tab.page.getByLabel('Failed').uncheck();
  await tab.lists(2);
  await tab.page.focus('#panel-search');
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await tab.press(key);
  await tab.cursorAfter('+ $runs');
  await tab.enter(" + '!'");
  await tab.sees('walrus 2!');
  await tab.ready();
});

test('the keyboard stays in the list when a slow search replaces it', async () => {
  await fixture.run("'otter'");
  await fixture.run("'stoat'");
  const tab = await fixture.open();
  await tab.press('Control+Shift+H');
  await tab.shows('.entry', 'stoat');
  let allow;
  const allowed = new Promise((resolve) => (allow = resolve));
  await tab.page.route('**/call', (route) => allowed.then(() => route.continue()));
  await tab.page.fill('#panel-search', 'otter');
  await tab.press('ArrowDown');
  allow();
  await tab.shows('.entry:focus', 'otter');
});

for (const shell of ['pwsh', 'bash']) {
  test(`in ${shell}, a script's row runs that script, also in a shell that has not run it`, async () => {
    const [first, second] = [`first-${shell}`, `second-${shell}`];
    let tab = await fixture.openSession('scripts', shell);
    for (const name of [first, second]) {
      await fixture.call('save_script', { name, content: `echo "ran ${name}"` });
      await fixture.call('run_script', { name, session: 'scripts' });
    }
    await fixture.run('clear', { session: 'scripts' });
    for (const isNewShell of [false, true]) {
      if (isNewShell) tab = await fixture.openSession('fresh', shell);
      await tab.ready();
      await choose(tab, first);
      await tab.cursorAfter(new RegExp(`${first}'\\)?$`));
      await tab.press('Enter');
      await tab.sees(`ran ${first}`);
      assert.doesNotMatch(await tab.screen(), /ran second/);
    }
  });

  test(`in ${shell}, a chosen script can be read, and its exit ends only the script`, async () => {
    const name = `it's ${shell}`;
    await fixture.call('save_script', { name, content: 'echo "in-$(echo script)"\nexit 3\n' });
    const tab = await fixture.openSession('scripts', shell);
    await fixture.run(shell === 'pwsh' ? '$kept = 7' : 'kept=7', { session: 'scripts' });
    await tab.button('History and scripts').click();
    await tab.button('Scripts').click();
    await tab.page.fill('#panel-search', name.toUpperCase());
    await tab.press('Enter');
    await tab.shows('#question-sample', 'exit 3');
    await tab.button('Put on the command line').click();
    await tab.cursorAfter(new RegExp(`s ${shell}'\\)?$`));
    await tab.press('Enter');
    await tab.sees('in-script');
    await tab.shows('.command.failed .outcome', 'exit 3');
    assert.equal((await fixture.run('echo $kept', { session: 'scripts' })).output, '7');
  });
}

for (const shell of ['pwsh', 'bash', 'zsh', 'sh']) {
  test(`in ${shell}, a chosen row replaces a half-typed line`, async () => {
    const tab = await fixture.openSession('clean', shell);
    await fixture.run(`echo chosen-${shell}`, { session: 'clean' });
    await tab.sees(new RegExp(`^chosen-${shell}`));
    await tab.ready();
    await tab.page.keyboard.type('echo half');
    await tab.cursorAfter('echo half');
    await choose(tab, `chosen-${shell}`);
    await tab.cursorAfter(new RegExp(`[>$#%] echo chosen-${shell}$`));
  });
}

test('a long command is copied and chosen whole, from the history and from its mark', async () => {
  const command = `'${'long '.repeat(600)}'.Length + 1`;
  const tab = await fixture.open();
  await fixture.run(command);
  await tab.sees(/^3001/);
  await tab.ready();
  await tab.press('Control+Shift+E');
  await tab.page.getByRole('menuitem', { name: 'Copy command' }).click();
  await tab.toasts('Copied');
  assert.equal(await tab.clipboard(), command);

  await tab.setClipboard('');
  await tab.page.locator('#toast').evaluate((toast) => toast.replaceChildren());
  await openHistory(tab, 'long long');
  await tab.entry('long long').getByLabel('Copy').click();
  await tab.toasts('Copied');
  assert.equal(await tab.clipboard(), command);
  await tab.entry('long long').locator('.entry').click();
  await tab.cursorAfter('+ 1');
  await tab.enter('0');
  await tab.sees(/^3010/);
  await tab.ready();
});

test('output with a very long line is shown and copied whole', async () => {
  const whole = `${'é123456789'.repeat(120_000)}\nend`;
  const tab = await fixture.open();
  await fixture.call('run_command', { command: `node -e "console.log('é123456789'.repeat(120000) + '\\nend')"` });
  await openHistory(tab, 'repeat(120000)');
  await tab.entry('repeat(120000)').getByLabel('See the output').click();
  await tab.button('Copy the full output').click();
  await tab.toasts('Copied 2 lines');
  assert.ok((await tab.clipboard()) === whole);
  await tab.until(() => {
    const pane = document.getElementById('full-body');
    pane.scrollTop = pane.scrollHeight;
    return pane.textContent.endsWith('end');
  });
  assert.ok((await tab.page.textContent('#full-body pre:not(.numbers)')) === whole);
  assert.equal(await tab.page.textContent('#full-body .numbers'), '0\n1');
});

test('every row is reached by scrolling, and new rows keep the place', async () => {
  await fixture.call('open_session', { session: 'many', shell: 'sh' });
  for (let n = 1; n <= 230; n++) await fixture.run(`: paged ${n}.`, { session: 'many' });
  const tab = await fixture.open();
  await openHistory(tab, ': paged');
  await tab.until(() => {
    document.getElementById('panel-end').scrollIntoView();
    return document.querySelectorAll('.entry').length === 230;
  });
  await tab.entry('paged 1.').locator('.entry').focus();
  await fixture.run(': paged 231.', { session: 'many' });
  await tab.lists(231);
  await tab.shows('.entry:focus', 'paged 1.');
  const { y } = await tab.entry('paged 1.').boundingBox();
  assert.ok(y > 0 && y < tab.page.viewportSize().height);
});

test('Failed includes timeouts, and open views follow other sessions and new scripts', async () => {
  const tab = await fixture.open();
  await openHistory(tab, 'overdue');
  await tab.page.getByLabel('Failed').check();
  await tab.shows('#panel-end', 'Nothing matches');
  await fixture.server.ai.client.callTool({
    name: 'run_command',
    arguments: { command: 'sleep 60 # overdue', timeout: 1 },
  });
  await tab.shows('.entry', /overdue.*interrupted/);
  await tab.page.hover('.entry');
  await fixture.run("throw 'overdue too'", { session: 'elsewhere' });
  await tab.shows('.entry', /overdue too.*exit 1.*elsewhere/);

  await tab.button('Scripts').click();
  await fixture.call('save_script', { name: 'newcomer', content: '1' });
  await tab.shows('.entry', 'newcomer');
  await fixture.call('delete_script', { name: 'newcomer' });
  await tab.entry('newcomer').waitFor({ state: 'detached' });
});

test('the details of a running command stay current', async () => {
  const tab = await fixture.open();
  await fixture.run("'early'; Read-Host Go; 'late'");
  await tab.shows('#activity', 'Read-Host Go');
  await tab.press('Control+Shift+E');
  await tab.page.getByRole('menuitem').first().click();
  await tab.shows('#full-body', 'early');
  await fixture.call('send_input', { text: 'on' });
  await tab.shows('#full-body', 'late');
  await tab.shows('#given-body', /send_input.*late/s);
  await tab.shows('#inspector-summary', 'exit 0');
});

test('a block pasted into bash is one row with its whole text, and a short command has its time', async () => {
  const tab = await fixture.openSession('block', 'bash');
  await tab.ready();
  await tab.paste('echo top-line\nsleep 0.03; echo bottom-$((1+1))');
  await tab.cursorAfter('$((1+1))');
  await tab.press('Enter');
  await tab.sees('bottom-2');
  await tab.ready();
  await openHistory(tab, 'top-line');
  await tab.shows('.entry', /top-line\s+sleep 0.03.*exit 0 · (\d{2,} ms|[\d.]+ s)/s);
});
