/** Puts the page together. */

import { watchForNeeds } from './attention.js';
import { handleClipboard } from './clipboard.js';
import { Connection } from './connection.js';
import { wireControls } from './controls.js';
import { byId } from './dom.js';
import { Feed } from './feed.js';
import { Fit } from './fit.js';
import { Marks } from './marks.js';
import { explainOutages } from './outage.js';
import { showStatus } from './status.js';
import { accelerate, createTerminal } from './terminal.js';
import { sentence, toast } from './toast.js';

const connection = new Connection();
showStatus(connection);
explainOutages(connection);
// The server makes its snapshot while the rest is built. No frame is delivered before this module ends.
await connection.connect();

export const terminal = createTerminal(connection);
const fit = new Fit(terminal, connection);
const marks = new Marks(terminal, connection);
terminal.open(byId('terminal'));
terminal.textarea?.setAttribute('aria-describedby', 'terminal-help');
if (byId('outage').hidden) terminal.focus();

const drawn = new Promise((resolve) => new Feed(terminal, connection, () => resolve(undefined)));
drawn.then(async () => {
  (await import('./links.js')).enableLinks(terminal);
  (await import('./touch.js')).scrollByTouch(terminal);
  await accelerate(terminal);
});

watchForNeeds(terminal, connection);
handleClipboard(terminal, connection);
wireControls(terminal, connection, fit, marks);

connection.on('error', ({ message }) => toast(message, 'error'));
addEventListener('unhandledrejection', ({ reason }) => toast(sentence(reason), 'error'));
