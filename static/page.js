/** Puts together all that stands around the terminal. */

import { watchForNeeds } from './attention.js';
import { handleClipboard } from './clipboard.js';
import { wireControls } from './controls.js';
import { Marks } from './marks.js';
import { explainOutages } from './outage.js';
import { showStatus } from './status.js';
import { accelerate } from './terminal.js';
import { sentence, toast } from './toast.js';

/** @import { Connection } from './connection.js' */
/** @import { Feed } from './feed.js' */
/** @import { Fit } from './fit.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/**
 * @param {Terminal} terminal
 * @param {Connection} connection
 * @param {Fit} fit
 * @param {Feed} feed
 */
export function assemble(terminal, connection, fit, feed) {
  showStatus(connection);
  explainOutages(connection);
  watchForNeeds(terminal, connection);
  handleClipboard(terminal, connection);
  wireControls(terminal, connection, fit, new Marks(terminal, connection));
  connection.on('error', ({ message }) => toast(message, 'error'));
  addEventListener('unhandledrejection', ({ reason }) => toast(sentence(reason), 'error'));
  terminal.focus();

  feed.loaded.then(async () => {
    (await import('./links.js')).enableLinks(terminal);
    (await import('./touch.js')).scrollByTouch(terminal);
    await accelerate(terminal);
  });
}
