// The timeline of all that the AI and the person did.

import assert from 'node:assert/strict';
import { test } from 'node:test';
import { useFixture } from '../support/fixture.js';

const fixture = useFixture();

async function openTimeline(query) {
  const tab = await fixture.open();
  await tab.press('Control+Shift+G');
  await tab.page.fill('#panel-search', query);
  return tab;
}

test('calls of every kind appear as they happen, beside the person’s commands, and can be filtered', async () => {
  const tab = await fixture.open();
  await tab.enter("'heron by hand'");
  await tab.sees(/^heron by hand/);
  await tab.press('Control+Shift+G');
  await tab.page.fill('#panel-search', 'heron');
  await tab.lists(1);
  await fixture.call('write_file', { path: 'heron.txt', content: 'grey' });
  await fixture.call('open_session', { session: 'pond', shell: 'bash' });
  await fixture.run('false heron', { session: 'pond' });
  await fixture.refusal('run_script', { name: 'heron' });
  await tab.lists(4);
  await tab.shows(
    '#panel-rows',
    /run_script heron.*false heron.*exit 1.*pond · outside-client.*write_file.*heron.txt.*by hand/s,
  );

  const filter = async (change, count) => {
    await change;
    await tab.lists(count);
  };
  await filter(tab.page.selectOption('#filter-who', 'A person'), 1);
  await filter(tab.page.selectOption('#filter-who', 'outside-client'), 3);
  await filter(tab.page.getByLabel('Failed').check(), 2);
  await filter(tab.page.getByLabel('In session').fill('pond'), 1);
  await tab.page.selectOption('#filter-period', 'Between…');
  await filter(tab.page.getByLabel('Until').fill('2020-01-01T00:00'), 0);
  await filter(tab.page.selectOption('#filter-period', 'Last hour'), 1);
});

test('a file write shows its change, also after a restart', async () => {
  await fixture.call('write_file', { path: 'notes.txt', content: 'kept\nold line\n' });
  await fixture.call('write_file', { path: 'notes.txt', content: 'kept\nnew\u202e line\n' });
  await fixture.server.down();
  await fixture.server.up();
  const tab = await openTimeline('notes.txt');
  await tab.lists(2);
  await tab.press('Enter');
  await tab.shows('#sent .diff .removed', '-old line');
  await tab.shows('#sent .diff .added', '+newU+202E line');
  await tab.shows('#given-body', 'notes.txt');
});

test('the timeline goes on past its first page', async () => {
  for (let n = 1; n <= 120; n++) await fixture.call('save_script', { name: `tern ${n}.`, content: '1' });
  const tab = await openTimeline('tern ');
  await tab.until(() => {
    document.getElementById('panel-end').scrollIntoView();
    return [...document.querySelectorAll('.entry')].some(({ textContent }) => textContent.includes('tern 1.'));
  });
});

test('an erased row is gone from the timeline and the history, with its output', async () => {
  const { command_id } = await fixture.run("'regret' + 'table'");
  const tab = await openTimeline("'regret'");
  await tab.lists(1);
  await tab.entry('regret').getByLabel('Erase').click();
  await tab.page.locator('#question').getByRole('button', { name: 'Erase' }).click();
  await tab.lists(0);
  assert.deepEqual((await fixture.call('get_command_history', { query: 'regret' })).commands, []);
  await fixture.refusal('get_command_output', { command_id });
});
