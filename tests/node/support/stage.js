// One server and one browser for a file of tests. Each test gets its own profile, and a cleared terminal.

import assert from 'node:assert/strict';
import { after, afterEach, before, beforeEach } from 'node:test';
import { Tab, launch, newProfile } from './browser.js';
import { overHttp } from './server.js';

export function setStage(browserArgs) {
  let browser;
  let tabs = [];
  const stage = {
    /** Opens a tab in a new profile, or in that of the tab `beside`. */
    async visit(url, { beside, ...options } = {}) {
      const context = beside?.page.context() ?? (await newProfile(browser, options));
      const tab = new Tab(await context.newPage());
      tabs.push(tab);
      await tab.page.goto(url);
      return tab;
    },
    async open(options) {
      const tab = await stage.visit(stage.server.url, options);
      await tab.settled();
      return tab;
    },
    run: (...args) => stage.server.ai.run(...args),
    call: (...args) => stage.server.ai.call(...args),
    refusal: (...args) => stage.server.ai.refusal(...args),
  };

  before(async () => ([stage.server, browser] = await Promise.all([overHttp(), launch(browserArgs)])));
  beforeEach(() => stage.run('[Console]::Write("`e[H`e[2J`e[3J")').catch(() => stage.call('restart_session')));
  afterEach(async () => {
    const faults = tabs.flatMap((tab) => tab.faults);
    tabs = [];
    await Promise.all(browser.contexts().map((context) => context.close()));
    assert.deepEqual(faults, []);
  });
  after(() => Promise.all([browser?.close(), stage.server?.stop()]));
  return stage;
}
