// Marks in the margin, and what the AI was given.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const markOf = (tab, command) =>
  tab.page.getByRole('group', { name: 'Commands' }).getByRole('button', { name: command });
const choose = (tab, name) => tab.page.getByRole('menuitem', { name }).click();

/** Waits until the command's mark stands beside the row that holds `text`. */
function isMarkedAt(tab, command, text) {
  return tab.until(
    (_, [command, text]) => {
      const mark = [...document.querySelectorAll('.mark')].find(({ ariaLabel }) => ariaLabel.startsWith(command));
      const row = [...document.querySelectorAll('.xterm-rows > div')].find((row) => row.textContent.includes(text));
      return mark && mark.getBoundingClientRect().y === row?.getBoundingClientRect().y;
    },
    [command, text],
  );
}

test('each command is marked at its prompt with its author, exit code and time, also after a reload', async () => {
  const tab = await fixture.open();
  await fixture.run("'by the AI'");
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
  const tab = await fixture.open();
  for (const name of ['first', 'second', 'third']) await fixture.run(`1..100 | % { "${name} $_" }`);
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
  const tab = await fixture.open();
  const given = await fixture.run('(1..12000 | % { "row $_" }) -join "`n"');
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
  const tab = await fixture.open();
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

test('marks stay on the first row of their commands when lines wrap afresh', async () => {
  const tab = await fixture.openSession('wrap', 'bash', { viewport: { width: 1500, height: 640 } });
  const commands = ['alpha', 'beta', 'gamma'].map(
    (name, n) => `printf '${name[0]}%0${70 * (n + 1)}d\\n' 0 # ${name} ${'-'.repeat(70 * n)}`,
  );
  commands.push('printf unended', 'echo after');
  for (const command of commands) await fixture.run(command, { session: 'wrap' });
  for (const width of [1500, 900, 1200]) {
    const cols = await tab.terminal(({ cols }) => cols);
    await tab.page.setViewportSize({ width, height: 640 });
    if (width !== 1500) await tab.until((terminal, cols) => terminal.cols !== cols, cols);
    await tab.ready();
    for (const command of commands) await isMarkedAt(tab, command.slice(0, 14), command.slice(0, 14));
  }
});

test('a command that clears the screen has its mark, also after a reload', async () => {
  const tab = await fixture.open();
  await fixture.run('1..100');
  await fixture.run("Clear-Host; 'wi' + 'ped'");
  await fixture.run("'next'");
  for (const reloaded of [false, true]) {
    if (reloaded) await tab.page.reload().then(() => tab.settled());
    await isMarkedAt(tab, 'Clear-Host', 'wiped');
    await isMarkedAt(tab, "'next'", "'next'");
  }
  await tab.ready();
  await tab.enter('Clear-Host');
  await tab.shows('.command .outcome', /^Clear-Host · exit 0/);
});
