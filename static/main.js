/** Draws the last screenful as soon as it can be, and only then loads the rest of the page. */

import { painted } from './dom.js';
import { connection, firstSnapshot } from './early.js';
import { Feed } from './feed.js';
import { Fit } from './fit.js';
import { createTerminal, openTerminal } from './terminal.js';

export const terminal = createTerminal(connection);
const fit = new Fit(terminal, connection);
const feed = new Feed(terminal, connection);

// Until it is opened, a terminal has no elements to keep in step, and takes text several times as fast.
const snapshot = await firstSnapshot;
if (snapshot) await feed.preview(snapshot);
openTerminal(terminal);
if (!document.hidden) await painted();

(await import('./page.js')).assemble(terminal, connection, fit, feed);
