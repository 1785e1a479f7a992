// A TLS proxy on loopback with a certificate of its own, as a person would put in front of a share link.

import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { createServer } from 'node:https';
import { connect } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';

function selfSigned() {
  const cwd = mkdtempSync(join(tmpdir(), 'pwsh-terminal-tls-'));
  const args = 'req -x509 -newkey rsa:2048 -nodes -days 1 -subj /CN=localhost -keyout key.pem -out cert.pem';
  execFileSync('openssl', args.split(' '), { cwd, stdio: 'ignore' });
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => readFileSync(join(cwd, name)));
  rmSync(cwd, { recursive: true });
  return { key, cert };
}

/** @param {() => URL} target Asked for each request, since the server must be told the proxy's origin before it starts. */
export async function startTlsProxy(target) {
  const sockets = new Set();
  const server = createServer(selfSigned(), (incoming, outgoing) => {
    const { method, headers, url } = incoming;
    const forwarded = request(new URL(url, target()), { method, headers }, (answer) => {
      answer.pipe(outgoing.writeHead(answer.statusCode, answer.headers));
    });
    incoming.pipe(forwarded).on('error', () => outgoing.writeHead(502).end('<h1>Bad gateway</h1>'));
  });
  server.on('upgrade', ({ url, headers }, socket) => {
    const upstream = connect(target().port, target().hostname);
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join('')}\r\n`);
    sockets.add(socket);
    pipeline(socket, upstream, socket, () => sockets.delete(socket));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    origin: `https://127.0.0.1:${server.address().port}`,
    dropSockets: () => sockets.forEach((socket) => socket.destroy()),
    stop: () => server.close().closeAllConnections(),
  };
}
