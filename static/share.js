/** Shows whether this session is shared, and makes and revokes its link. */

import { currentSession } from './address.js';
import { call } from './api.js';
import { copy } from './clipboard.js';
import { byId } from './dom.js';
import { sharing } from './format.js';

/** @import { Connection } from './connection.js' */
/** @import { Session } from './protocol.js' */

const OUTCOMES = {
  view: 'Whoever has this link can watch.',
  control: 'Whoever has this link can run anything as you.',
  off: 'Sharing is off.',
};

/** @param {Connection} connection */
export function showSharing(connection) {
  /** @param {Session[]} sessions */
  const show = (sessions) => {
    const current = sessions.find(({ session }) => session === currentSession());
    const text = current ? sharing(current) : '';
    byId('shared').hidden = !text;
    byId('shared').textContent = byId('share-state').textContent = text || 'Not shared';
  };
  connection.on('sessions', ({ sessions }) => show(sessions));
  connection.on('down', () => show([]));
  byId('open-share').onclick = byId('shared').onclick = openDialog;
}

function openDialog() {
  const link = byId('share-link', HTMLInputElement);
  /** @param {string} outcome */
  const show = (outcome, url = '') => {
    byId('share-outcome').textContent = outcome;
    byId('share-result').hidden = !url;
    link.value = url;
    link.select();
  };
  for (const [access, outcome] of Object.entries(OUTCOMES)) {
    byId(`share-${access}`).onclick = async () => {
      const { url } = await call('share_terminal', { session: currentSession(), access });
      show(outcome, url);
    };
  }
  byId('share-copy').onclick = () => copy(link.value);
  byId('share-title').textContent = `Share “${currentSession()}”`;
  show('');
  byId('share', HTMLDialogElement).showModal();
}
