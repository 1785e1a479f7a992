// Who gets in, and what output and names can never do.

import assert from 'node:assert/strict';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

test('the token leaves the address and is remembered, and a wrong one does not replace it', async () => {
  const { origin } = fixture.server;
  const tab = await fixture.visit(origin);
  await tab.shows('#outage', /needs a token.*pwsh-terminal serve/s);
  await tab.page.goto(fixture.server.url);
  await tab.ready();
  assert.equal(tab.page.url(), `${origin}/`);
  const wrong = await fixture.visit(`${origin}/#token=wrong`, { beside: tab });
  await wrong.shows('#outage', 'The token is wrong');
  await (await fixture.visit(origin, { beside: tab })).ready();
});

test('a guest who may watch can copy output, and cannot type or resize', async () => {
  const owner = await fixture.open();
  await owner.button('Share this session').click();
  await owner.button('Link to watch').click();
  await owner.shows('#share-outcome', 'can watch');
  const width = (await fixture.run('[Console]::WindowWidth')).output;
  const guest = await fixture.visit(await owner.page.inputValue('#share-link'), {
    viewport: { width: 1500, height: 700 },
  });
  await guest.shows('#role', 'view only');
  await guest.enter('$fromViewer = 1');
  assert.equal((await fixture.run('"[$fromViewer]"; [Console]::WindowWidth')).output, `[]\n${width}`);
  await guest.sees('[]');
  await guest.ready();
  for (const name of ['Take control', 'New session', 'History and scripts', 'Share this session']) {
    assert.equal(await guest.button(name).count(), 0, name);
  }
  await guest.press('Control+Shift+E');
  await guest.page.getByRole('menuitem').click();
  await guest.toasts('Copied');
  assert.equal(await guest.clipboard(), `[]\n${width}`);

  await owner.button('Stop sharing').click();
  await guest.shows('#outage', /revoked.*new link/s);
  await guest.page.reload();
  await guest.shows('#outage', 'no longer works');
});

test('a guest with control types in that session only, and leaves the owner’s token alone', async () => {
  const owner = await fixture.open();
  const guest = await fixture.visit((await fixture.call('share_terminal', { access: 'control' })).url, {
    beside: owner,
  });
  await guest.settled();
  await guest.page.reload();
  await guest.shows('#role', /^Guest$/);
  await guest.settled();
  await guest.enter("'from-' + 'a-guest'");
  await owner.sees('from-a-guest');
  await guest.page.goto(`${fixture.server.origin}/#session=other&guest=1`);
  await guest.shows('#outage', 'does not open this session');
  await owner.page.reload();
  await owner.button('New session').waitFor();
});

test('markup in commands, output, directories, titles and names stays text', async () => {
  const markup = '<img src=x onerror=alert(1)>';
  const tab = await fixture.open();
  await fixture.call('save_script', { name: 'page', content: `'${markup}'` });
  await fixture.run(`Push-Location (New-Item -Type Directory '${markup}'); Read-Host "\`e]0;${markup}\`a${markup}"`);
  await tab.shows('#activity', markup);
  await tab.press('Enter');
  await tab.shows('#cwd', markup);
  await tab.press('Control+Shift+H');
  await tab.shows('.entry', markup);
  await tab.press('Control+Shift+E');
  await tab.shows('#menu', markup);
  await tab.page.getByRole('menuitem').first().click();
  for (const part of ['#inspector-command', '#given-body', '#full-body']) await tab.shows(part, markup);
  assert.equal(await tab.page.locator('img').count(), 0);
  await fixture.run('Pop-Location');

  await tab.page.goto(`${fixture.server.origin}/#session=${encodeURIComponent(markup)}`);
  await tab.shows('#outage', markup);
  assert.equal(await tab.page.locator('img').count(), 0);
});

test('output cannot set the clipboard, forge a mark, or link to a script', async () => {
  const tab = await fixture.open();
  await tab.setClipboard('mine');
  const { command_id } = await fixture.run("'earlier'");
  const link = '`e]8;;javascript:alert(1)`ascript-" + "link`e]8;;`a';
  await fixture.run(`"\`e]52;c;dGhlaXJz\`a\`n\`e]7770;C;${command_id}\`a${link} " + '${fixture.server.origin}'`);
  await tab.sees('script-link');
  await tab.ready();
  await tab.page.mouse.move(...(await tab.pointAt(fixture.server.origin)));
  await tab.shows('#link-hint', fixture.server.origin);
  await tab.page.mouse.click(...(await tab.pointAt('script-link')));
  assert.equal(await tab.page.locator('#link-hint').textContent(), '');
  assert.equal(tab.page.context().pages().length, 1);
  assert.equal(await tab.clipboard(), 'mine');
  const mark = await tab.page.getByRole('button', { name: "'earlier'" }).boundingBox();
  assert.equal(mark.y, (await tab.row("'earlier'").boundingBox()).y);
});

test('even past the server, xterm.js answers no query and sets no clipboard', async () => {
  const tab = await fixture.open();
  await tab.setClipboard('mine');
  const csi = ['c', '>c', '5n', '6n', '?6n', '4$p', '?1$p', '14t', '18t', '21t'].map((body) => `\x1b[${body}`);
  const strings = [']4;1;?', ']10;?', ']11;?', ']12;?', ']52;c;?', ']52;c;dGhlaXJz', 'P$qm'].map(
    (body) => `\x1b${body}\x1b\\`,
  );
  const answers = await tab.terminal(
    (terminal, queries) => {
      const sent = [];
      terminal.onData((data) => sent.push(data));
      return new Promise((resolve) => terminal.write(queries, () => resolve(sent)));
    },
    [...csi, ...strings].join(''),
  );
  assert.deepEqual([answers, await tab.clipboard()], [[], 'mine']);
});

test('the page runs no inline script, and cannot be framed', async (t) => {
  const tab = await fixture.open();
  await assert.rejects(tab.page.addScriptTag({ content: 'window.ran = true' }));
  assert.equal(await tab.page.evaluate(() => window.ran), undefined);

  const framer = createServer((_, response) => {
    response.setHeader('Content-Type', 'text/html').end(`<iframe src="${fixture.server.url}"></iframe>`);
  });
  t.after(() => framer.close());
  await once(framer.listen(0, '127.0.0.1'), 'listening');
  await Promise.all([
    tab.page.waitForEvent('console', (message) => message.text().includes('frame-ancestors')),
    tab.page.goto(`http://127.0.0.1:${framer.address().port}/`),
  ]);
  assert.equal(await tab.page.frameLocator('iframe').locator('#terminal').count(), 0);
  assert.match(tab.faults.splice(0).join('\n'), /script-src[^]*frame-ancestors/);
});
