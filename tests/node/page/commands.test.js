// Marks in the margin, what the AI was given, and the panel of history and scripts.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setStage } from '../support/stage.js';

const stage = setStage();

const markOf = (tab, command) =>
  tab.page.getByRole('group', { name: 'Commands' }).getByRole('button', { name: command });
const choose = (tab, name) => tab.page.getByRole('menuitem', { name }).click();

test('each command is marked at its prompt with its author, exit code and time, also after a reload', async () => {
  const tab = await stage.open();
  await stage.run("'by the AI'");
  await tab.sees(/^by the AI/);
  await tab.ready();
  await tab.enter('sh -c "exit 7"');
  const marks = {
    "'by the AI'": /Run by the AI · exit 0 · [\d.]+ m?s$/,
    'sh -c "exit 7"': /Run by a person · exit 7 · /,
  };
  for (const reloaded of [false, true]) {
    if (reloaded) await tab.page.reload().then(() => tab.settled());
    await tab.shows('.command.failed .outcome', 'exit 7');
    await tab.ready();
    for (const [command, label] of Object.entries(marks)) {
      assert.match(await markOf(tab, command).getAttribute('aria-label'), label);
      assert.equal((await markOf(tab, command).boundingBox()).y, (await tab.row(command).boundingBox()).y);
    }
  }
});

test('the keys jump between commands, and open the menu of the one jumped to', async () => {
  const tab = await stage.open();
  for (const name of ['first', 'second', 'third']) await stage.run(`1..100 | % { "${name} $_" }`);
  await tab.sees('third 100');
  await tab.ready();
  for (const [key, name] of [
    ['Up', 'third'],
    ['Up', 'second'],
    ['Up', 'first'],
    ['Down', 'second'],
  ]) {
    await tab.press(`Control+Arrow${key}`);
    await tab.page.locator(`.selected .mark[aria-label*=${name}]`).waitFor();
    await tab.sees(`${name} 10`);
  }
  await tab.press('Control+Shift+E');
  await tab.focusIs('[role=menuitem]');
  await tab.press('ArrowDown');
  await tab.press('Enter');
  await tab.toasts('Copied 100 lines');
  assert.equal(await tab.clipboard(), Array.from({ length: 100 }, (_, n) => `second ${n + 1}`).join('\n'));
  await tab.focusIs('textarea');
  await tab.press('Control+ArrowDown');
  await tab.press('Control+ArrowDown');
  await tab.sees('third 100');
});

test('exactly what the AI was given stands beside the full output', async () => {
  const tab = await stage.open();
  const given = await stage.run('(1..12000 | % { "row $_" }) -join "`n"');
  await tab.sees('row 12000');
  await tab.press('Control+Shift+E');
  await choose(tab, 'See what the AI was given');
  assert.equal(await tab.page.locator('#given-body pre').textContent(), given.output);
  await tab.page.getByLabel('JSON').check();
  assert.deepEqual(JSON.parse(await tab.page.locator('#given-body pre').textContent()), given);

  await tab.shows('#full-size', '12,000 lines');
  await tab.until(() => {
    const pane = document.getElementById('full-body');
    pane.scrollTop = pane.scrollHeight;
    return pane.textContent.endsWith('row 12000');
  });
  const whole = Array.from({ length: 12_000 }, (_, n) => `row ${n + 1}`).join('\n');
  assert.ok((await tab.page.locator('#full-body pre:not(.numbers)').allTextContents()).join('\n') === whole);
  await tab.button('Copy the full output').click();
  await tab.toasts('Copied 12,000 lines');
  assert.ok((await tab.clipboard()) === whole);
  await tab.press('Escape');
  await tab.focusIs('textarea');
});

test('a person’s command has its output too, and can be put back on the command line', async () => {
  const tab = await stage.open();
  await tab.enter("'mi' + 'ne'");
  await tab.sees('mine');
  await tab.ready();
  await markOf(tab, "'mi' + 'ne'").click();
  await choose(tab, 'See the full output');
  await tab.shows('#full-body', 'mine');
  assert.ok(await tab.page.locator('#given').isHidden());
  await tab.press('Escape');
  await markOf(tab, "'mi' + 'ne'").click();
  await choose(tab, 'Put on the command line');
  await tab.cursorAfter("> 'mi' + 'ne'");
  await tab.abandonLine();
});

test('history is searched, and a choice goes on the command line without running', async () => {
  await stage.run("$runs++; 'walrus ' + $runs");
  await stage.run("throw 'walrus trouble'");
  const tab = await stage.open();
  const listed = (count) => tab.until((_, count) => document.querySelectorAll('.entry').length === count, count);
  await tab.press('Control+Shift+H');
  await tab.focusIs('#library-text');
  await tab.page.keyboard.type('walrus');
  await listed(2);
  await tab.page.getByLabel('Failed').check();
  await listed(1);
  await tab.shows('.entry', /walrus trouble.*exit 1/);
  await tab.page.getByLabel('Failed').uncheck();
  await listed(2);
  await tab.page.focus('#library-text');
  for (const key of ['ArrowDown', 'ArrowDown', 'Enter']) await tab.press(key);
  await tab.cursorAfter('+ $runs');
  await tab.enter(" + '!'");
  await tab.sees('walrus 2!');
  await tab.ready();
});

test('the keyboard stays in the list when a slow search replaces it', async () => {
  await stage.run("'otter'");
  await stage.run("'stoat'");
  const tab = await stage.open();
  await tab.press('Control+Shift+H');
  await tab.shows('.entry', 'stoat');
  let allow;
  const allowed = new Promise((resolve) => (allow = resolve));
  await tab.page.route('**/call', (route) => allowed.then(() => route.continue()));
  await tab.page.fill('#library-text', 'otter');
  await tab.press('ArrowDown');
  allow();
  await tab.shows('.entry:focus', 'otter');
});

test('a saved script is found and put on the command line whole', async () => {
  await stage.call('save_script', { name: 'other', content: '1' });
  await stage.call('save_script', { name: 'greeting', content: "$who = 'world'\n'hello-' + $who\n" });
  const tab = await stage.open();
  await tab.button('History and scripts').click();
  await tab.button('Scripts').click();
  await tab.shows('.entry', 'other');
  await tab.enter('GREET');
  await tab.cursorAfter("'hello-' + $who");
  await tab.press('Enter');
  await tab.sees('hello-world');
  await tab.ready();
});
