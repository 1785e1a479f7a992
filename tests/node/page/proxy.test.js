// A share link behind a TLS proxy.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { useFixture } from '../support/fixture.js';
import { startTlsProxy } from '../support/tls-proxy.js';

const proxy = await startTlsProxy(() => new URL(fixture.server.origin));
const fixture = useFixture({ settings: { server: { public_url: proxy.origin } } });
after(() => proxy.stop());

test('a guest watches, types, reconnects and is revoked, all over TLS', async () => {
  const { url } = await fixture.call('share_terminal', { access: 'control' });
  assert.ok(url.startsWith(`${proxy.origin}/#token=`), url);
  const guest = await fixture.visit('about:blank', { ignoreHTTPSErrors: true });
  const addresses = [];
  for (const event of ['request', 'websocket']) guest.page.on(event, (sent) => addresses.push(new URL(sent.url())));
  await guest.page.goto(url);
  await guest.settled();
  await fixture.run("'to-' + 'guest'");
  await guest.sees('to-guest');
  await guest.ready();
  await guest.enter("$fromGuest = 'over-' + 'tls'; $fromGuest");
  await guest.sees('over-tls');
  await guest.ready();

  proxy.dropSockets();
  await fixture.run('"again-$fromGuest"');
  await guest.sees('again-over-tls');
  await fixture.call('share_terminal', { access: 'off' });
  await guest.shows('#outage', 'revoked');
  const { host } = new URL(proxy.origin);
  assert.deepEqual(new Set(addresses.map(({ origin }) => origin)), new Set([`https://${host}`, `wss://${host}`]));
});
