// The terminal itself: tabs in step, redraws, size and colour.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

const colourOf = (tab, text) =>
  tab
    .row(text)
    .getByText(text)
    .evaluate((span) => getComputedStyle(span).color);
const cursorOf = (tab) => tab.terminal(({ buffer: { active } }) => [active.type, active.cursorX, active.cursorY]);
const shellWidth = async () => Number((await fixture.run('[Console]::WindowWidth')).output);

async function reload(tab) {
  await tab.page.reload();
  await tab.settled();
}

test('two tabs stay in step, and each can type', async () => {
  const [first, second] = [await fixture.open(), await fixture.open()];
  await fixture.run("'from-' + 'the-ai'");
  await first.sees('from-the-ai');
  await first.ready();
  await first.page.keyboard.type("$both = 'one-' + ");
  await second.sees("$both = 'one-' +");
  await second.enter("'two'; $both");
  for (const tab of [first, second]) {
    await tab.sees('from-the-ai');
    await tab.sees('one-two');
    await tab.ready();
  }
  const { output, person_commands } = await fixture.run('$both');
  assert.equal(output, 'one-two');
  assert.deepEqual(person_commands, [{ command: "$both = 'one-' + 'two'; $both", exit_code: 0 }]);
});

test('the browser keeps the files of this version for good, and those of another not at all', async () => {
  const { origin } = fixture.server;
  const get = (path) => fetch(origin + path);
  const index = await get('/');
  const [current] = (await index.text()).match(/\/static\/\w+\/main\.js/);
  const answers = [index, await get(current), await get('/static/older/main.js'), await get('/static/older/none.js')];
  assert.deepEqual(
    answers.map(({ status, headers }) => `${status} ${headers.get('cache-control')}`),
    ['200 no-cache', '200 max-age=31536000, immutable', '200 no-cache', '404 no-cache'],
  );
});

test('a reload brings back the colours, the cursor and the whole scrollback', async () => {
  const tab = await fixture.open({ colorScheme: 'dark' });
  await fixture.run(
    "(1..3000 | % { \"line $_ \" + '.' * 40 }) -join \"`n\"; Write-Host ('re' + 'd') -ForegroundColor Red",
  );
  await tab.sees(/^red/);
  await tab.ready();
  await tab.page.keyboard.type('12345');
  await tab.cursorAfter('> 12345');
  const before = [await tab.screen(), await cursorOf(tab)];
  await reload(tab);
  await tab.until(({ buffer }) => buffer.active.length > 3000);
  assert.deepEqual([await tab.screen(), await cursorOf(tab)], before);
  assert.equal(await colourOf(tab, /^red/), 'rgb(255, 133, 137)');
  await tab.abandonLine();
});

test('a reload in the middle of vim carries on in vim', async () => {
  const tab = await fixture.open();
  await fixture.run("'before-' + 'vim'");
  await tab.sees('before-vim');
  await tab.ready();
  await tab.enter('vim -u NONE -N -n note.txt');
  await tab.sees('[New]');
  await tab.page.keyboard.type('ifirst half');
  await tab.cursorAfter('first half');
  await reload(tab);
  await tab.sees('first half');
  assert.deepEqual(await cursorOf(tab), ['alternate', 10, 0]);
  assert.equal(await tab.page.locator('.mark').count(), 0);
  await tab.page.keyboard.type(', second half');
  await tab.press('Escape');
  await tab.enter(':wq');
  await tab.sees('before-vim');
  await tab.ready();
  assert.equal((await fixture.run('Get-Content note.txt')).output, 'first half, second half');
});

test('a tab keeps up with a flood, and ends on the right screen', async () => {
  const tab = await fixture.open();
  await fixture.run(
    `node -e "process.stdout.write('0123456789 '.repeat(8).concat('\\n').repeat(2e5))"; 'the-' + 'end'`,
  );
  await tab.sees('the-end');
  await tab.ready();
  await tab.enter("'still-' + 'alive'");
  await tab.sees('still-alive');
  await tab.ready();
});

test('CJK and emoji are as wide as the server takes them to be', async () => {
  const tab = await fixture.open();
  const samples = { 日本語: 6, 한글: 4, '😀🚀': 4, '🥲🫠': 4, 'e\u0301': 1 };
  for (const [text, width] of Object.entries(samples)) {
    const { output } = await fixture.run(`[Console]::Write('${text}|'); $x = $Host.UI.RawUI.CursorPosition.X; " =$x"`);
    await tab.sees(output);
    const column = await tab.terminal(({ buffer: { active }, cols }, output) => {
      const lines = Array.from({ length: active.length }, (_, y) => active.getLine(y));
      const line = lines.findLast((line) => line.translateToString(true) === output);
      return Array.from({ length: cols }, (_, x) => line.getCell(x).getChars()).indexOf('|');
    }, output);
    assert.deepEqual([column, output], [width, `${text}| =${width + 1}`]);
  }
});

test('glyphs of any width and weight are drawn on the grid', async () => {
  const tab = await fixture.open();
  await fixture.run('"日本語 한글 😀🚀 ✔ `e[1mbold `e[3mboth `e[22mslant `e[0;31m" + "e" + "nd`e[0m"');
  await tab.sees('slant end');
  await tab.ready();
  const column = await tab.row('slant end').evaluate((row) => {
    const [whole, end] = [row, row.querySelector('.xterm-fg-1')].map((box) => box.getBoundingClientRect());
    return (end.left - whole.left) / whole.width;
  });
  const off = column * (await tab.terminal(({ cols }) => cols)) - 35;
  assert.ok(Math.abs(off) < 0.2, `${off} cells off`);
});

test('what happens while the page is still loading is not lost', async () => {
  await fixture.run("'before-' + 'loading'");
  const tab = await fixture.visit('about:blank');
  let allow;
  const allowed = new Promise((resolve) => (allow = resolve));
  await tab.page.route('**/page.js', (route) => allowed.then(() => route.continue()));
  await tab.page.goto(fixture.server.url, { waitUntil: 'commit' });
  await tab.sees('before-loading');
  await fixture.run("'while-' + 'loading'");
  allow();
  await tab.sees('while-loading');
  await tab.page.getByRole('button', { name: /'while-'.*exit 0/ }).waitFor();
  await tab.ready();
});

test('the shell follows the window and the text size, and a resize keeps the place in the scrollback', async () => {
  const tab = await fixture.open();
  await fixture.run('1..500 | % { "line $_." }');
  await tab.sees('line 500.');
  await tab.ready();
  await tab.terminal((terminal) => terminal.scrollToLine(200));
  await tab.sees('line 210.');
  const cols = await shellWidth();
  await tab.page.setViewportSize({ width: 1420, height: 640 });
  await tab.until((terminal, cols) => terminal.cols > cols, cols);
  const wide = await tab.terminal(({ cols }) => cols);
  assert.equal(await shellWidth(), wide);
  await tab.sees('line 210.');

  await tab.press('Control+=');
  await tab.until(({ cols }, wide) => cols < wide, wide);
  const larger = await tab.terminal(({ options }) => options.fontSize);
  await reload(tab);
  assert.equal(await tab.terminal(({ options }) => options.fontSize), larger);
  await tab.press('Control+0');
  await tab.until(({ cols }, wide) => cols === wide, wide);
});

test('a narrow window shrinks the text, then scrolls, and never narrows the shell', async () => {
  const tab = await fixture.open({ viewport: { width: 700, height: 600 } });
  const overflow = (selector) => tab.page.locator(selector).evaluate((box) => box.scrollWidth - box.clientWidth);
  assert.equal(await shellWidth(), 100);
  assert.equal(await overflow('#frame'), 0);
  await tab.page.setViewportSize({ width: 360, height: 600 });
  await fixture.run("Read-Host 'A question that makes the status line far too long for this window'");
  await tab.button('Interrupt').waitFor();
  assert.ok((await overflow('#frame')) > 0);
  for (const part of ['body', '#bar', '#status']) assert.equal(await overflow(part), 0, part);
  await tab.button('Interrupt').click();
  await tab.ready();
  assert.equal(await shellWidth(), 100);
  // The view follows only an echo that comes soon, so the page's clock stands still.
  await tab.page.evaluate(() => void (performance.now = () => 0));
  await tab.page.keyboard.type('x'.repeat(40));
  await tab.cursorAfter('x'.repeat(40));
  await tab.until(() => document.getElementById('frame').scrollLeft > 0);
  await tab.abandonLine();
});

test('in a narrow window, keys and search reach text that is off to the right', async () => {
  const tab = await fixture.open({ viewport: { width: 360, height: 600 } });
  const columns = { near: [0, 4], far: [92, 95] };
  const inWindow = (text) =>
    tab.until(({ cols }, [first, end]) => {
      const { left, width } = document.querySelector('.xterm-screen').getBoundingClientRect();
      return left + (first * width) / cols >= 0 && left + (end * width) / cols <= innerWidth;
    }, columns[text]);
  await fixture.run('"ne" + "ar" + " " * 88 + "fa" + "r"');
  await tab.sees('far');
  await tab.ready();
  for (const [key, text] of [
    ['Right', 'far'],
    ['Left', 'near'],
  ]) {
    for (let presses = 0; presses < 2; presses++) await tab.press(`Alt+Shift+Arrow${key}`);
    await inWindow(text);
  }
  await tab.press('Control+Shift+F');
  for (const text of ['far', 'near']) {
    await tab.page.fill('#search-text', text);
    await inWindow(text);
  }
});

test('an emoji of several characters is drawn as one picture, and what follows stays on the grid', async () => {
  const tab = await fixture.open();
  for (const [emoji, cells] of Object.entries({ '👨‍👩‍👧': 6, '👍🏽': 4, '🇳🇴': 2, '🧑🏽‍💻': 6 })) {
    const codes = [...emoji].map((character) => `\`u{${character.codePointAt(0).toString(16)}}`).join('');
    await fixture.run(`"${codes}\`e[31m|\`e[0m"`);
    await tab.sees(`${emoji}|`);
    await tab.ready();
    const { pieces, share } = await tab.row(`${emoji}|`).evaluate((row) => {
      const [whole, bar] = [row, row.querySelector('.xterm-fg-1')].map((box) => box.getBoundingClientRect());
      return {
        pieces: [...row.children].map((span) => span.textContent),
        share: (bar.left - whole.left) / whole.width,
      };
    });
    assert.equal(pieces[0], emoji);
    assert.equal(Math.round(share * (await tab.terminal(({ cols }) => cols))), cells, emoji);
  }
});

test('a finger scrolls the scrollback', async () => {
  const tab = await fixture.open({ hasTouch: true });
  await fixture.run('1..200 | % { "line $_." }');
  await tab.sees('line 200.');
  await tab.ready();
  const devtools = await tab.page.context().newCDPSession(tab.page);
  for (const [type, y] of [
    ['touchStart', 100],
    ['touchMove', 300],
    ['touchMove', 550],
  ]) {
    await devtools.send('Input.dispatchTouchEvent', { type, touchPoints: [{ x: 60, y }] });
  }
  await tab.sees('line 150.');
});

test('light and dark follow the system, in the terminal as around it', async () => {
  const tab = await fixture.open({ colorScheme: 'light' });
  for (const [colorScheme, background] of [
    ['light', 'rgb(255, 255, 255)'],
    ['dark', 'rgb(21, 23, 28)'],
  ]) {
    await tab.page.emulateMedia({ colorScheme });
    await tab.until(
      (_, background) =>
        ['body', '.xterm-scrollable-element'].every(
          (part) => getComputedStyle(document.querySelector(part)).backgroundColor === background,
        ),
      background,
    );
  }
});

test('when the shell exits the page says so, and a key starts another', async () => {
  const tab = await fixture.open();
  await tab.enter('exit');
  await tab.shows('#sign', 'The shell has exited');
  await tab.press('Enter');
  await tab.ready();
  await fixture.run("'new-' + 'shell'");
  await tab.sees('new-shell');
  assert.ok(await tab.page.locator('#sign').isHidden());
});
