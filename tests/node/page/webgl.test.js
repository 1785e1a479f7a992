import assert from 'node:assert/strict';
import { test } from 'node:test';
import { WITH_WEBGL } from '../support/browser.js';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture({ browserArgs: WITH_WEBGL });

test('WebGL draws where there is one, and the DOM takes over at the same size when it is lost', async () => {
  const tab = await fixture.open();
  await fixture.run("'still-' + 'drawn'");
  await tab.page.locator('.xterm-rows').waitFor({ state: 'detached' });
  const screen = tab.page.locator('.xterm-screen');
  const before = await screen.boundingBox();
  await screen.locator('canvas:not([class])').evaluate((canvas) => {
    canvas.getContext('webgl2').getExtension('WEBGL_lose_context').loseContext();
  });
  await tab.sees('still-drawn');
  const after = await screen.boundingBox();
  assert.equal(after.height, before.height);
  assert.ok(Math.abs(after.width - before.width) < 4, `${before.width} became ${after.width}`);
});
