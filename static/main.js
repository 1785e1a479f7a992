/** Draws the last screenful as soon as it can be, and only then loads the rest of the page. */

import { nextPaint } from './dom.js';
import { connection, firstSnapshot } from './early.js';
import { Writer } from './writer.js';
import { Fit } from './fit.js';
import { createTerminal, openTerminal } from './terminal.js';

export const terminal = createTerminal(connection);
const fit = new Fit(terminal, connection);
const writer = new Writer(terminal, connection);

// Until it is opened, a terminal has no elements to keep in step, and takes text several times as fast.
const snapshot = await firstSnapshot;
if (snapshot) await writer.preview(snapshot);
openTerminal(terminal);
if (!document.hidden) await nextPaint();

(await import('./page.js')).buildPage(terminal, connection, fit, writer);
