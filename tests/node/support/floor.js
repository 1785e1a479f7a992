// A page with nothing but xterm.js and one screenful of text: what any page that uses xterm.js must pay.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { vendoredFiles } from './vendored.js';

const PAGE = String.raw`<!doctype html>
<link rel="icon" href="data:,">
<link rel="modulepreload" href="/xterm.js">
<link rel="stylesheet" href="/xterm.css">
<script type="module">
  import { Terminal } from '/xterm.js';
  const terminal = new Terminal({ cols: 150, rows: 34 });
  terminal.open(document.body);
  const line = '\x1b[90m12:00:00\x1b[0m \x1b[32mINFO\x1b[0m request \x1b[1;36m9876\x1b[0m served /api/items/9876 in \x1b[33m12 ms\x1b[0m\r\n';
  terminal.write(line.repeat(33) + 'last-line', () => performance.mark('scrollback-ready'));
</script>`;

export async function serveFloor() {
  const files = vendoredFiles();
  const server = createServer(({ url }, response) => {
    if (url === '/') return response.setHeader('Content-Type', 'text/html').end(PAGE);
    response.setHeader('Content-Type', url.endsWith('.css') ? 'text/css' : 'text/javascript');
    response.setHeader('Cache-Control', 'max-age=3600').end(files.get(url.slice(1)));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return { url: `http://localhost:${server.address().port}/`, stop: () => server.close() };
}
