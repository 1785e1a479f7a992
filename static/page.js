/** Puts together all that stands around the terminal. It is loaded whole, so that it works while the server is away. */

import { watchForNeeds } from './attention.js';
import { handleClipboard } from './clipboard.js';
import { wireControls } from './controls.js';
import { byId } from './dom.js';
import { sentence } from './format.js';
import { enableLinks } from './links.js';
import { Marks } from './marks.js';
import { explainOutages } from './outage.js';
import { showStatus } from './status.js';
import { accelerate } from './terminal.js';
import { toast } from './toast.js';
import { scrollByTouch } from './touch.js';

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
  enableLinks(terminal);
  scrollByTouch(terminal);
  wireControls(terminal, connection, fit, new Marks(terminal, connection));
  connection.on('error', ({ message }) => toast(message, 'error'));
  addEventListener('unhandledrejection', ({ reason }) => toast(sentence(reason), 'error'));

  connection.release();
  if (byId('outage').hidden) terminal.focus();
  feed.loaded.then(() => accelerate(terminal));
}
