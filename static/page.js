/** Builds everything around the terminal. Nothing here is loaded lazily, so it all works while the server is down. */

import { Approvals } from './approvals.js';
import { handleClipboard } from './clipboard.js';
import { wireControls } from './controls.js';
import { byId } from './dom.js';
import { messageOf } from './format.js';
import { enableLinks } from './links.js';
import { Marks } from './marks.js';
import { explainOutages } from './outage.js';
import { showSharing } from './share.js';
import { Signs } from './signs.js';
import { showStatus } from './status.js';
import { enableWebgl } from './terminal.js';
import { toast } from './toast.js';
import { scrollByTouch } from './touch.js';

/** @import { Connection } from './connection.js' */
/** @import { Writer } from './writer.js' */
/** @import { Fit } from './fit.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/**
 * @param {Terminal} terminal
 * @param {Connection} connection
 * @param {Fit} fit
 * @param {Writer} writer
 */
export function buildPage(terminal, connection, fit, writer) {
  showStatus(connection);
  explainOutages(connection);
  showSharing(connection);
  const approvals = new Approvals(terminal, connection);
  new Signs(terminal, connection, approvals);
  handleClipboard(terminal, connection);
  enableLinks(terminal);
  scrollByTouch(terminal);
  wireControls(terminal, connection, fit, new Marks(terminal, connection), approvals);
  connection.on('error', ({ message }) => toast(message, 'error'));
  addEventListener('unhandledrejection', ({ reason }) => toast(messageOf(reason), 'error'));

  connection.release();
  if (byId('outage').hidden) terminal.focus();
  writer.loaded.then(() => enableWebgl(terminal));
}
