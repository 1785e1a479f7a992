// What shows that commands run inside another shell.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

test('the status line, the margin, the history and the timeline name the host, until that shell ends', async () => {
  const tab = await fixture.open();
  await fixture.run('bash --norc');
  const { host, user } = (await fixture.run('cd /usr; echo far-$((1+1))', { inside: true })).inside;
  await tab.sees('far-2');
  await tab.shows('#host', `${user}@${host}`);
  await tab.shows('#shell', 'bash');
  await tab.shows('#cwd', /^\/usr$/);
  await tab.shows('.command.inside .outcome', `on ${host.slice(0, 20)}`);
  assert.equal(await tab.page.locator('.command.inside').count(), 1);

  for (const [keys, view] of [
    ['Control+Shift+H', 'History'],
    ['Control+Shift+G', 'Timeline'],
  ]) {
    await tab.press(keys);
    await tab.shows('.view[aria-pressed=true]', view);
    await tab.page.locator(`#panel-rows .entry[title^=${view === 'History' ? 'Put' : 'See'}] .host`).waitFor();
    assert.equal(await tab.entry('echo far-').locator('.host').textContent(), host);
    assert.equal(await tab.entry('bash --norc').locator('.host').count(), 0);
  }
  await tab.press('Escape');
  await tab.enter('exit');
  await tab.shows('#shell', 'pwsh');
  assert.ok(await tab.page.locator('#host').isHidden());
});
