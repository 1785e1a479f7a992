// One server and one browser for a file of tests. Each test gets its own profile, and one cleared session.

import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { after, afterEach, before, beforeEach } from 'node:test';
import { Tab, launch, newProfile } from './browser.js';
import { overHttp } from './server.js';

export function useFixture({ browserArgs, settings } = {}) {
  let browser;
  let tabs = [];
  const fixture = {
    /** Opens a tab in a new profile, or in that of the tab `beside`. */
    async visit(url, { beside, ...options } = {}) {
      const context = beside?.page.context() ?? (await newProfile(browser, options));
      const tab = new Tab(await context.newPage());
      tabs.push(tab);
      await tab.page.goto(url);
      return tab;
    },
    async open(options) {
      const tab = await fixture.visit(fixture.server.url, options);
      await tab.settled();
      return tab;
    },
    /** Opens a tab on a new session. */
    async openSession(session, shell, options) {
      await fixture.call('open_session', { session, shell });
      const tab = await fixture.visit(`${fixture.server.url}&session=${session}`, options);
      await tab.settled();
      return tab;
    },
    async closeOtherSessions() {
      const { sessions } = await fixture.call('list_sessions');
      for (const { session } of sessions) if (session !== 'main') await fixture.call('close_session', { session });
    },
    exists: (name) => existsSync(join(fixture.server.cwd, name)),
    run: (...args) => fixture.server.ai.run(...args),
    call: (...args) => fixture.server.ai.call(...args),
    refusal: (...args) => fixture.server.ai.refusal(...args),
  };

  before(async () => {
    fixture.server = await overHttp({}, settings);
    browser = await launch(browserArgs);
  });
  beforeEach(() => fixture.run('Clear-Host').catch(() => fixture.call('restart_session')));
  afterEach(async () => {
    const faults = tabs.flatMap((tab) => tab.faults);
    tabs = [];
    await Promise.all(browser.contexts().map((context) => context.close()));
    await fixture.closeOtherSessions();
    assert.deepEqual(faults, []);
  });
  after(() => Promise.all([browser?.close(), fixture.server?.stop()]));
  return fixture;
}
