// Real Chromium, and a tab as a person uses it.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const CHROMIUM_NAMES = [
  'chromium',
  'chromium-browser',
  'google-chrome',
  'google-chrome-stable',
  'chrome.exe',
  'msedge.exe',
];
/** Only a failing test waits this long. */
export const TIMEOUT_MS = 60_000;

/** Software WebGL is slow, and the DOM renderer leaves its text where a test can read it. */
export const WITHOUT_WEBGL = ['--disable-gpu', '--disable-3d-apis'];
export const WITH_WEBGL = ['--use-angle=swiftshader', '--enable-unsafe-swiftshader'];

export const findBrowser = () => findProgram('Chromium', CHROMIUM_NAMES, 'PWSH_TERMINAL_BROWSER');
export const findFirefox = () =>
  findProgram('Firefox', ['firefox-esr', 'firefox', 'firefox.exe'], 'PWSH_TERMINAL_FIREFOX');

function findProgram(title, names, variable) {
  const onPath = names.flatMap((name) => process.env.PATH.split(delimiter).map((folder) => join(folder, name)));
  const path = process.env[variable] || onPath.find(existsSync);
  assert.ok(path, `no ${title} is on PATH: install one, or name it in ${variable}`);
  return path;
}

export function launch(args = WITHOUT_WEBGL) {
  return chromium.launch({ executablePath: findBrowser(), args, ignoreDefaultArgs: ['--hide-scrollbars'] });
}

export async function newProfile(browser, options) {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const context = await browser.newContext({ viewport: { width: 1100, height: 640 }, permissions, ...options });
  context.setDefaultTimeout(TIMEOUT_MS);
  await context.addInitScript(noteAskedSize);
  return context;
}

/** Runs in the page, so that a test can tell whether a resize is still on its way. */
function noteAskedSize() {
  const { send } = WebSocket.prototype;
  WebSocket.prototype.send = function (data) {
    if (typeof data === 'string' && JSON.parse(data).type === 'resize') window.askedSize = JSON.parse(data);
    send.call(this, data);
  };
}

export class Tab {
  /** Uncaught errors and breaches of the content security policy. */
  faults = [];

  constructor(page) {
    this.page = page;
    page.on('pageerror', (error) => this.faults.push(error.stack));
    page.on(
      'console',
      (message) => /Content.Security.Policy/i.test(message.text()) && this.faults.push(message.text()),
    );
  }

  /** Evaluates `read(terminal, argument)` in the page, with its xterm.js terminal. */
  async terminal(read, argument) {
    const handle = await this.#handle();
    return handle.evaluate(read, argument);
  }

  async until(holds, argument) {
    const handle = await this.#handle();
    const check = new Function('[terminal, argument]', `return (${holds})(terminal, argument)`);
    await this.page.waitForFunction(check, [handle, argument]).catch(async (cause) => {
      throw new Error(`never held: ${holds}, given ${argument}. The tab shows:\n${await this.screen()}`, { cause });
    });
  }

  /** Waits until the scrollback is whole, at the size that this tab asked for, and the shell is there. */
  async settled() {
    await this.page.locator('#status:not(.off)').waitFor();
    await this.until(({ cols, rows, buffer: { active } }) => {
      const asked = window.askedSize ?? { cols, rows };
      const whole = performance.getEntriesByName('scrollback-ready').length > 0;
      return whole && cols === asked.cols && rows === asked.rows && active.cursorX + active.cursorY > 0;
    });
  }

  /** Waits until the cursor stands right after this text, at the end of its line. */
  cursorAfter(text) {
    return this.until(({ buffer: { active } }, text) => {
      const line = active.getLine(active.baseY + active.cursorY);
      const before = line.translateToString(false, 0, active.cursorX);
      const matches = typeof text === 'string' ? before.endsWith(text) : text.test(before);
      return matches && !line.translateToString(true, active.cursorX).trim();
    }, text);
  }

  /** Waits until the screen draws this text. */
  async sees(text) {
    await this.row(text)
      .waitFor()
      .catch(async (cause) => {
        throw new Error(`never saw ${text}. The tab shows:\n${await this.screen()}`, { cause });
      });
  }

  row(text) {
    return this.page.locator('.xterm-rows > div').filter({ hasText: text }).last();
  }

  screen() {
    return this.terminal(({ buffer: { active }, rows }) =>
      Array.from({ length: rows }, (_, y) => active.getLine(active.viewportY + y).translateToString(true)).join('\n'),
    );
  }

  /** The middle of a cell on the last row that holds `text`, which must be of narrow characters. */
  async pointAt(text) {
    await this.sees(text);
    const [box, line] = await Promise.all([this.row(text).boundingBox(), this.row(text).textContent()]);
    const cell = box.width / (await this.terminal(({ cols }) => cols));
    return [box.x + (line.indexOf(text) + 1.5) * cell, box.y + box.height / 2];
  }

  async enter(line) {
    await this.page.keyboard.type(line);
    await this.press('Enter');
  }

  press(keys) {
    return this.page.keyboard.press(keys);
  }

  button(name) {
    return this.page.getByRole('button', { name, exact: true });
  }

  /** Waits until an element of the page holds this text. */
  shows(selector, text) {
    return this.page.locator(selector).filter({ hasText: text }).first().waitFor();
  }

  titleIs(pattern) {
    return this.until((_, pattern) => pattern.test(document.title), pattern);
  }

  /** Waits until the panel lists this many rows. */
  lists(count) {
    return this.until((_, count) => document.querySelectorAll('.entry').length === count, count);
  }

  /** The panel's newest row with this text. */
  entry(text) {
    return this.page.locator('#panel-rows li').filter({ hasText: text }).first();
  }

  async paste(text) {
    await this.setClipboard(text);
    await this.press('Control+Shift+V');
  }

  /** Waits for a toast with this text. It may have gone again by the time a busy machine looks. */
  toasts(text) {
    return this.page.locator('#toast').filter({ hasText: text }).waitFor({ state: 'attached' });
  }

  /** Waits for an empty prompt. The status line alone may still be saying what it said before the last command. */
  async ready() {
    const idle = this.page.locator('#status.ready');
    await idle.waitFor();
    await this.cursorAfter(/[>$#%] $/);
    await idle.waitFor();
  }

  /** Drops a typed line, which would else be there in the next test. */
  async abandonLine() {
    await this.press('Control+c');
    await this.ready();
  }

  focusIs(selector) {
    return this.page.locator(`${selector}:focus`).waitFor({ state: 'attached' });
  }

  clipboard() {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  setClipboard(text) {
    return this.page.evaluate((text) => navigator.clipboard.writeText(text), text);
  }

  #handle() {
    return this.page.evaluateHandle(async () => {
      return (await import(document.querySelector('script[src$="/main.js"]').src)).terminal;
    });
  }
}

/** Makes the page believe that the person is looking elsewhere, and lists its notifications in `window.notifications`. */
export function recordNotifications(tab) {
  return tab.page.evaluate(() => {
    document.hasFocus = () => false;
    window.notifications = [];
    window.Notification = class extends Notification {
      constructor(...args) {
        super(...args);
        window.notifications.push(this);
      }

      close() {
        this.closed = true;
        super.close();
      }
    };
  });
}
