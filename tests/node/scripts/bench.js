// How soon a new tab is drawn, with an empty scrollback and with a full one.

import { cpus } from 'node:os';
import { setTimeout as rest } from 'node:timers/promises';
import { launchBare } from '../support/devtools.js';
import { overHttp } from '../support/server.js';

const TABS = 15;
const LINES = 10_000;
const LOG_LINE = '`e[90m12:00:00`e[0m `e[32mINFO`e[0m request `e[1;36m$_`e[0m served /api/items/$_ in `e[33m12 ms`e[0m';
/** Lets the browser finish with the last tab, as it would have before a person opens one. */
const REST_MS = 1000;

/** Runs in the page, ahead of its own scripts. Times are milliseconds from the start of the navigation. */
function observe() {
  const socket = new Promise((resolve) => {
    window.WebSocket = class extends WebSocket {
      constructor(url) {
        super(url);
        resolve(performance.now());
      }
    };
  });
  const drawn = new Promise((resolve) => {
    new MutationObserver((_, observer) => {
      if (!document.querySelector('.xterm-rows')?.textContent.includes('last-line')) return;
      observer.disconnect();
      // Rows change inside a frame, and the next task follows its paint.
      scheduler.postTask(() => resolve(performance.now()), { priority: 'user-blocking' });
    }).observe(document, { childList: true, subtree: true });
  });
  const whole = new Promise((resolve) => {
    new PerformanceObserver((marks) => resolve(marks.getEntries()[0].startTime)).observe({ type: 'mark' });
  });
  window.times = Promise.all([socket, drawn, whole]);
}

async function openTab({ send }, url) {
  const { targetId } = await send('Target.createTarget', { url: 'about:blank' });
  const { sessionId } = await send('Target.attachToTarget', { targetId, flatten: true });
  await send('Page.enable', {}, sessionId);
  await send('Page.addScriptToEvaluateOnNewDocument', { source: `(${observe})()` }, sessionId);
  await rest(REST_MS);
  await send('Page.navigate', { url }, sessionId);
  const { result } = await send(
    'Runtime.evaluate',
    { expression: 'times', awaitPromise: true, returnByValue: true },
    sessionId,
  );
  await send('Target.closeTarget', { targetId });
  const [socket, drawn, whole] = result.value;
  return {
    'navigation to drawn': drawn,
    'opening the socket to drawn': drawn - socket,
    'navigation to all lines loaded': whole,
  };
}

function summarise(tabs) {
  const figures = (name) => {
    const times = tabs.map((tab) => Math.round(tab[name])).sort((a, b) => a - b);
    return `${times[TABS >> 1]} (${times[0]})`;
  };
  return Object.fromEntries(Object.keys(tabs[0]).map((name) => [name, figures(name)]));
}

const [server, browser] = [await overHttp(), launchBare()];
try {
  await server.ai.run("'last-' + 'line'");
  await server.ai.run(`(1..${LINES} | % { "${LOG_LINE}" }) -join "\`n"; 'last-' + 'line'`, { session: 'full' });
  const [empty, full] = [[], []];
  // In turns, so that other work on the machine weighs on both alike.
  while (full.length < TABS) {
    empty.push(await openTab(browser, server.url));
    full.push(await openTab(browser, `${server.url}&session=full`));
  }
  const { product } = await browser.send('Browser.getVersion');
  const machine = `${product} without a GPU, on ${cpus().length} × ${cpus()[0].model}`;
  console.log(`Median (and fastest) of ${TABS} new tabs, in ms. ${machine}.`);
  console.table({ 'empty scrollback': summarise(empty), [`${LINES} coloured lines`]: summarise(full) });
} finally {
  await Promise.all([browser.close(), server.stop()]);
}
