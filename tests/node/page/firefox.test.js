// The page's main paths in Firefox. Playwright drives only its own build of it, so this uses Puppeteer.

import assert from 'node:assert/strict';
import { after, afterEach, before, test } from 'node:test';
import puppeteer from 'puppeteer-core';
import { TIMEOUT_MS, findFirefox } from '../support/browser.js';
import { overHttp } from '../support/server.js';

let server, browser, page;
const faults = [];

const shows = (selector, text) =>
  page.waitForFunction(
    (selector, text) =>
      [...document.querySelectorAll(selector)].some(
        (part) => part.checkVisibility() && part.textContent.includes(text),
      ),
    {},
    selector,
    text,
  );
const sees = (text) => shows('.xterm-rows > div', text);

async function ready() {
  await page.waitForSelector('#status.ready');
  await page.waitForFunction(() => /> *$/.test(document.querySelector('.xterm-rows').textContent.trimEnd()));
}

async function press(chord) {
  const keys = chord.split('+');
  for (const key of keys) await page.keyboard.down(key);
  for (const key of keys.reverse()) await page.keyboard.up(key);
}

before(async () => {
  // Without WebGL the text is in the DOM, where a test can read it.
  const extraPrefsFirefox = { 'webgl.disabled': true, 'dom.events.testing.asyncClipboard': true };
  server = await overHttp();
  browser = await puppeteer.launch({
    browser: 'firefox',
    executablePath: findFirefox(),
    extraPrefsFirefox,
    timeout: TIMEOUT_MS,
  });
  page = await browser.newPage();
  page.setDefaultTimeout(TIMEOUT_MS);
  page.on('pageerror', (error) => faults.push(error.message));
  await page.setViewport({ width: 1100, height: 640 });
  await page.goto(server.url);
  await ready();
});
afterEach(() => assert.deepEqual(faults.splice(0), []));
after(() => Promise.all([browser?.close(), server?.stop()]));

test('both sides type, and a reload brings back the screen with its marks', async () => {
  await server.ai.run("'from-' + 'the-ai'");
  await sees('from-the-ai');
  await ready();
  await page.keyboard.type("$fox = 'fire' + 'fox'; $fox\n");
  await sees('firefox');
  assert.equal((await server.ai.run('$fox')).output, 'firefox');
  await page.reload();
  await sees('from-the-ai');
  await page.waitForFunction(() => document.querySelectorAll('.command.succeeded .mark').length === 3);
  await ready();
});

test('a password prompt shows its sign, and takes the keys', async () => {
  await server.ai.run('"length $((Read-Host Password -AsSecureString).Length)"');
  await shows('#sign', 'Password needed');
  await page.keyboard.type('swordfish\n');
  await sees('length 9');
  await ready();
});

test('output is copied from its menu, and pasted back', async () => {
  await server.ai.run("'40' + '+2'");
  await sees('40+2');
  await ready();
  await press('Control+Shift+E');
  await page.locator('::-p-text(Copy output)').click();
  await page.waitForFunction(() => document.getElementById('toast').textContent === 'Copied 1 line');
  await page.waitForSelector('textarea:focus');
  await press('Control+Shift+V');
  await sees('> 40+2');
  await page.keyboard.type('00\n');
  await sees('240');
  await ready();
});

test('the scrollback is searched, and the timeline shows a file’s change', async () => {
  await server.ai.run("'nee' + 'dle'");
  await sees('needle');
  await press('Control+Shift+F');
  await page.keyboard.type('needle');
  await shows('#search-tally', '1 of 1');
  await press('Escape');
  await press('Control+Shift+G');
  await server.ai.call('write_file', { path: 'fox.txt', content: 'red\n' });
  await shows('.entry', 'fox.txt');
  await page.click('.entry');
  await shows('.diff .added', '+red');
});
