/** What the buttons and keys do. */

import { openApprovalSettings } from './approval-settings.js';
import { copySelection } from './clipboard.js';
import { openMenu } from './command-menu.js';
import { byId } from './dom.js';
import { bindActions } from './keys.js';
import { Margin } from './margin.js';
import { askForSession } from './new-session.js';
import { Panel } from './panel.js';
import { openSearch } from './search.js';
import { Sessions } from './sessions.js';

/** @import { Approvals } from './approvals.js' */
/** @import { Connection } from './connection.js' */
/** @import { Fit } from './fit.js' */
/** @import { Marks } from './marks.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/**
 * @param {Terminal} terminal
 * @param {Connection} connection
 * @param {Fit} fit
 * @param {Marks} marks
 * @param {Approvals} approvals
 */
export function wireControls(terminal, connection, fit, marks, approvals) {
  const sessions = new Sessions(connection);
  const margin = new Margin(terminal, connection, marks, (command, place) =>
    openMenu(command, place, connection, marks),
  );
  const panel = new Panel(terminal, connection);

  bindActions(terminal, {
    copy: () => copySelection(terminal),
    search: () => openSearch(terminal, fit),
    history: () => connection.isOwner && panel.toggle('history'),
    timeline: () => connection.isOwner && panel.toggle('timeline'),
    approval: () => approvals.focus(),
    previousCommand: () => margin.jump(-1),
    nextCommand: () => margin.jump(1),
    commandMenu: () => margin.pick(),
    control() {
      connection.send({ type: 'control', holder: connection.status?.holder === 'person' ? 'shared' : 'person' });
      terminal.focus();
    },
    previousSession: () => sessions.move(-1),
    nextSession: () => sessions.move(1),
    scrollLeft: () => fit.scrollSideways(-1),
    scrollRight: () => fit.scrollSideways(1),
    larger: () => fit.zoom(1),
    smaller: () => fit.zoom(-1),
    automatic: () => fit.zoom(0),
    leave: () => byId(byId('outage-main').checkVisibility() ? 'outage-main' : 'open-search').focus(),
  });

  byId('interrupt').onclick = () => {
    connection.send({ type: 'interrupt' });
    terminal.focus();
  };
  byId('pause').onclick = () => {
    connection.send({ type: 'control', holder: connection.status?.paused ? 'shared' : 'person', all: true });
    terminal.focus();
  };
  byId('open-session').onclick = () => askForSession(sessions.names, connection.status?.cwd ?? '');
  byId('open-rules').onclick = openApprovalSettings;
  byId('open-settings').onclick = () => byId('settings', HTMLDialogElement).showModal();
  offerScreenReaderMode(terminal);
  returnFocus(terminal);
}

/** @param {Terminal} terminal */
function offerScreenReaderMode(terminal) {
  const box = byId('screen-reader', HTMLInputElement);
  terminal.options.screenReaderMode = box.checked = localStorage.getItem('screen-reader') === 'true';
  box.onchange = () => {
    terminal.options.screenReaderMode = box.checked;
    localStorage.setItem('screen-reader', String(box.checked));
  };
}

/**
 * Typing goes to the terminal again as soon as nothing else wants it.
 * @param {Terminal} terminal
 */
function returnFocus(terminal) {
  const back = () => {
    if (!document.querySelector('dialog[open], #menu:popover-open, #panel:focus-within')) terminal.focus();
  };
  for (const dialog of document.querySelectorAll('dialog')) {
    dialog.addEventListener('close', back);
    dialog.querySelector('[data-close]')?.addEventListener('click', () => dialog.close());
  }
  byId('menu').addEventListener('toggle', back);
  for (const id of ['sessions', 'frame', 'outage-main']) byId(id).addEventListener('click', back);
  addEventListener('hashchange', back);
}
