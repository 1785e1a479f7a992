/** Says why the tab is not connected, and what to do about it. */

import { MAIN_SESSION, currentSession, isGuest, linkTo, token } from './address.js';
import { byId } from './dom.js';
import { messageOf } from './format.js';
import { toast } from './toast.js';

/** @import { Cause, Connection } from './connection.js' */

/**
 * @param {Cause} cause
 * @param {string} [detail] The server's own words.
 * @returns {[title: string, advice: string]}
 */
function explain(cause, detail = '') {
  const askOwner = 'Ask the terminal’s owner for a new link.';
  const findLink = 'Open the full link that “pwsh-terminal serve” printed, or ask the AI to open the terminal.';
  const name = `“${currentSession()}”`;
  switch (cause) {
    case 'lost': {
      const start = 'If the server has stopped, start your AI client again, or run “pwsh-terminal serve”.';
      return ['Connection lost', `This tab reconnects by itself. ${isGuest ? '' : start}`];
    }
    case 'hung':
      return [
        'The server does not answer',
        'What you see may be out of date, and keys are dropped. This tab keeps trying.',
      ];
    case 'full':
      return ['No room for this tab', `${messageOf(detail)} — this tab keeps trying.`];
    case 'token':
      if (isGuest) return ['This link no longer works', askOwner];
      return [token() ? 'The token is wrong' : 'This page needs a token', findLink];
    case 'revoked':
      return ['This link was revoked', askOwner];
    case 'forbidden':
      return ['This link does not open this session', messageOf(detail)];
    case 'missing':
      return [`There is no session ${name}`, isGuest ? askOwner : 'It was closed, or the server has restarted.'];
    case 'closed':
      return [
        `The session ${name} was closed`,
        isGuest ? askOwner : 'Keys go nowhere. Its commands are still in the history.',
      ];
  }
}

/** @param {Connection} connection */
export function explainOutages(connection) {
  const [outage, openMain] = [byId('outage'), byId('outage-main')];
  connection.on('open', () => (outage.hidden = true));
  connection.on('down', ({ cause, detail }) => {
    const [title, advice] = explain(cause, detail);
    // A screen reader would read it out again at every retry.
    if (!outage.hidden && byId('outage-title').textContent === title) return;
    byId('outage-title').textContent = title;
    byId('outage-advice').textContent = advice;
    outage.className = cause;
    outage.hidden = false;
    openMain.hidden = isGuest || (cause !== 'missing' && cause !== 'closed');
  });
  connection.on('dropped', () => {
    if (connection.canType) toast('The connection broke during this line, so the rest of it is dropped.', 'error');
  });
  // The button never takes the focus: a space or Enter meant for the closed session would press it.
  openMain.onclick = () => {
    if (currentSession() === MAIN_SESSION) connection.connect();
    else location.hash = linkTo(MAIN_SESSION);
  };
}
