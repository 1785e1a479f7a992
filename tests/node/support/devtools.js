// Chromium on a bare DevTools pipe. Playwright copies out every request and socket frame, which skews timings.

import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { WITHOUT_WEBGL, findBrowser } from './browser.js';
import { removeFolder } from './folders.js';

const FLAGS = [
  '--headless',
  '--no-sandbox',
  '--no-first-run',
  '--disable-background-networking',
  '--disable-extensions',
];

export function launchBare() {
  const profile = mkdtempSync(join(tmpdir(), 'pwsh-terminal-browser-'));
  const own = ['--remote-debugging-pipe', `--user-data-dir=${profile}`, '--window-size=1280,800', 'about:blank'];
  const stdio = ['ignore', 'ignore', 'ignore', 'pipe', 'pipe'];
  const child = spawn(findBrowser(), [...FLAGS, ...WITHOUT_WEBGL, ...own], { stdio });
  let [unread, lastId] = ['', 0];
  child.stdio[4].setEncoding('utf8').on('data', (text) => {
    const messages = (unread + text).split('\0');
    unread = messages.pop();
    for (const message of messages.map((json) => JSON.parse(json)))
      child.emit(message.method ?? `reply ${message.id}`, message);
  });

  async function send(method, params = {}, sessionId) {
    const id = ++lastId;
    child.stdio[3].write(`${JSON.stringify({ id, method, params, sessionId })}\0`);
    const [{ result, error }] = await once(child, `reply ${id}`);
    if (error) throw new Error(`${method}: ${error.message}`);
    return result;
  }
  async function close() {
    await Promise.all([send('Browser.close'), once(child, 'exit')]);
    await removeFolder(profile);
  }
  return { send, close, events: child };
}
