// How soon a new tab is drawn, with an empty scrollback and with a full one. The argument is the number of tabs.

import { cpus } from 'node:os';
import { setTimeout as rest } from 'node:timers/promises';
import { launchBare } from '../support/devtools.js';
import { serveFloor } from '../support/floor.js';
import { overHttp } from '../support/server.js';

const TABS = Number(process.argv[2] ?? 15);
const LINES = 10_000;
const LOG_LINE = '`e[90m12:00:00`e[0m `e[32mINFO`e[0m request `e[1;36m$_`e[0m served /api/items/$_ in `e[33m12 ms`e[0m';
/** Lets the browser finish with the last tab, as it would have before a person opens one. */
const REST_MS = 1000;

/** Runs in the page, ahead of its own scripts. Times are milliseconds from the start of the navigation. */
function observe() {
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
  window.times = Promise.all([drawn, whole]);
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
  const [drawn, whole] = result.value;
  return { drawn, 'all lines loaded': whole };
}

function summarise(tabs) {
  const figures = (name) => {
    const times = tabs.map((tab) => Math.round(tab[name])).sort((a, b) => a - b);
    return `${times[TABS >> 1]} (${times[0]})`;
  };
  return Object.fromEntries(Object.keys(tabs[0]).map((name) => [name, figures(name)]));
}

const [server, floor, browser] = [await overHttp(), await serveFloor(), launchBare()];
try {
  await server.ai.run("'last-' + 'line'");
  await server.ai.run(`(1..${LINES} | % { "${LOG_LINE}" }) -join "\`n"; 'last-' + 'line'`, { session: 'full' });
  const pages = [
    ['xterm.js alone', floor.url, []],
    ['empty scrollback', server.url, []],
    [`${LINES} coloured lines`, `${server.url}&session=full`, []],
  ];
  // In turns, so that other work on the machine weighs on all alike.
  for (let turn = 0; turn < TABS; turn++) for (const [, url, tabs] of pages) tabs.push(await openTab(browser, url));
  const { product } = await browser.send('Browser.getVersion');
  const machine = `${product} without a GPU, on ${cpus().length} × ${cpus()[0].model}`;
  console.log(`Median (and fastest) of ${TABS} new tabs, in ms from navigation. ${machine}.`);
  console.table(Object.fromEntries(pages.map(([name, , tabs]) => [name, summarise(tabs)])));
} finally {
  await Promise.all([browser.close(), server.stop(), floor.stop()]);
}
