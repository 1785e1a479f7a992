// Copy, paste, search and links.

import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

test('Ctrl+Shift+C and V copy and paste, and so does a right click', async () => {
  const tab = await fixture.open();
  await fixture.run("'al' + 'pha be' + 'ta'");
  await tab.sees('alpha beta');
  await tab.ready();
  const rightClick = () => tab.page.mouse.click(600, 400, { button: 'right' });
  await tab.page.mouse.dblclick(...(await tab.pointAt('alpha')));
  await tab.press('Control+Shift+C');
  await tab.toasts('Copied');
  assert.equal(await tab.clipboard(), 'alpha');
  await tab.press('Control+Shift+V');
  await tab.cursorAfter('> alpha');

  await tab.page.locator('#toast').evaluate((toast) => toast.replaceChildren());
  await tab.page.mouse.dblclick(...(await tab.pointAt('beta')));
  await rightClick();
  await tab.toasts('Copied');
  await rightClick();
  await tab.cursorAfter('> alphabeta');
  await tab.abandonLine();
});

test('on Windows, Ctrl+C copies a selection and Ctrl+V pastes', async () => {
  const tab = await fixture.open({ userAgent: 'Mozilla/5.0 (Windows NT 10.0; Win64; x64)' });
  await fixture.run("'gam' + 'ma'");
  await tab.page.mouse.dblclick(...(await tab.pointAt('gamma')));
  await tab.press('Control+c');
  await tab.toasts('Copied');
  await tab.press('Control+v');
  await tab.sees('> gamma');
  await tab.abandonLine();
  await tab.sees('gamma^C');
});

test('several lines pasted at the prompt run only when the person says so', async () => {
  const tab = await fixture.open();
  await tab.setClipboard("$pasted = 'one'\r\n$pasted + '-two'\r\n");
  await tab.press('Control+Shift+V');
  await tab.shows('#question', 'Paste 2 lines?');
  await tab.press('Enter');
  await tab.sees("$pasted + '-two'");
  assert.equal((await fixture.run('"[$pasted]"')).output, '[]');
  await tab.sees('[]');
  await tab.cursorAfter("$pasted + '-two'");
  await tab.focusIs('textarea');
  await tab.press('Enter');
  await tab.sees('one-two');
  await tab.ready();
});

test('a large paste arrives whole and without escapes, and one over the limit is refused', async () => {
  const tab = await fixture.open();
  const text = Array.from({ length: 60_000 }, (_, n) => `línea ${n} of the paste\n`).join('');
  await fixture.run(`sh -c 'stty -echo; cat > pasted.txt; stty echo'`);
  await tab.page.locator('#status.waiting').waitFor();
  await tab.setClipboard('x'.repeat(9 << 20));
  await tab.press('Control+Shift+V');
  await tab.toasts('8 MiB');
  await tab.setClipboard(`\x1b[201~\x03${text}`);
  await tab.press('Control+Shift+V');
  await tab.press('Control+d');
  await tab.ready();
  assert.ok(readFileSync(join(fixture.server.cwd, 'pasted.txt'), 'utf8') === `[201~${text}`);
});

test('search walks the scrollback from the newest match', async () => {
  const tab = await fixture.open();
  await fixture.run('1..300 | % { if ($_ % 100) { "hay $_" } else { \'Nee\' + "dle $_" } }; 1..100');
  await tab.sees(/^100\s*$/);
  await tab.ready();
  await tab.press('Control+Shift+F');
  await tab.focusIs('#search-text');
  await tab.page.keyboard.type('needle');
  await tab.shows('#search-tally', '3 of 3');
  await tab.press('Enter');
  await tab.shows('#search-tally', '2 of 3');
  await tab.sees('Needle 200');
  await tab.button('Match case').click();
  await tab.shows('#search-tally', 'No matches');
  await tab.button('Regular expression').click();
  await tab.page.fill('#search-text', 'Needle (');
  await tab.shows('#search-tally', 'Bad pattern');
  await tab.page.fill('#search-text', 'Needle [12]00');
  await tab.shows('#search-tally', 'of 2');
  await tab.press('Escape');
  await tab.focusIs('textarea');
  assert.ok(await tab.page.locator('#search').isHidden());
});

test('a link shows where it leads, and opens in a tab that cannot reach this one', async () => {
  const tab = await fixture.open();
  const address = `${fixture.server.origin}/static/any/icon.svg`;
  await fixture.run(`$to = '${address}'; "plain $to"; "\`e]8;;$($to)?behind\`e\\lab" + "elled\`e]8;;\`e\\"`);
  await tab.sees('labelled');
  await tab.ready();
  for (const [text, target] of [
    [address, address],
    ['labelled', `${address}?behind`],
  ]) {
    await tab.page.mouse.move(...(await tab.pointAt(text)));
    await tab.shows('#link-hint', target);
    const [opened] = await Promise.all([
      tab.page.context().waitForEvent('page'),
      tab.page.mouse.click(...(await tab.pointAt(text))),
    ]);
    await opened.waitForURL(target);
    assert.equal(await opened.evaluate(() => window.opener), null);
    await opened.close();
  }
});

test('brackets belong to a link only in pairs', async () => {
  const tab = await fixture.open();
  const links = {
    'http://a.test/wiki/Shell_(computing)': '{}.',
    'http://b.test/list?ids[]=1&tag[name]': '{},',
    'http://c.test/plain': '(see {})',
    'http://d.test/page': '[label]({})',
    'http://[::1]:8080/': '[{}]',
  };
  const lines = Object.entries(links).map(([address, around]) => around.replace('{}', address));
  await fixture.call('write_file', { path: 'links.txt', content: lines.join('\n') });
  await fixture.run('Get-Content links.txt');
  await tab.ready();
  for (const address of Object.keys(links)) {
    await tab.page.mouse.move(...(await tab.pointAt(address)));
    await tab.until((_, address) => document.getElementById('link-hint').textContent === address, address);
  }
});

for (const shell of ['pwsh', 'bash', 'zsh', 'sh']) {
  test(`in ${shell}, tabs and several lines arrive as pasted, at the cursor`, async () => {
    const tab = await fixture.openSession('paste', shell);
    const pasted = 'one\ttwo\n\tthree';
    await tab.ready();
    await tab.page.keyboard.type("printf %s '");
    await tab.cursorAfter("%s '");
    await tab.paste(pasted);
    await tab.cursorAfter('three');
    await tab.enter(`' > ${shell}.txt; echo done-$(echo now)`);
    await tab.sees('done-now');
    assert.equal(readFileSync(join(fixture.server.cwd, `${shell}.txt`), 'utf8').trimEnd(), pasted);
  });
}

test('several lines pasted while a command runs go in one frame, and wait unrun', async () => {
  const tab = await fixture.visit('about:blank');
  const frames = [];
  tab.page.on('websocket', (socket) => socket.on('framesent', ({ payload }) => frames.push(String(payload))));
  await tab.page.goto(fixture.server.url);
  await tab.ready();
  await tab.enter('while (-not (Test-Path release)) { sleep 0.05 }');
  await tab.shows('#activity', 'Running');
  await tab.paste('touch unasked\n"second\tline"\n');
  await tab.page.evaluate(() => new Promise(requestAnimationFrame));
  writeFileSync(join(fixture.server.cwd, 'release'), '');
  await tab.shows('#activity', 'Ready');
  await tab.sees('> touch unasked');
  assert.ok(frames.includes('touch unasked\r"second\tline"\r'));
  assert.equal((await fixture.run('Test-Path unasked')).output, 'False');
  // Ctrl+C drops the text only once it is back on the command line.
  await tab.sees('False');
  await tab.cursorAfter('line"');
  await tab.abandonLine();
});
