/** The dialog that makes and revokes a guest's link. */

import { currentSession } from './address.js';
import { call } from './api.js';
import { copy } from './clipboard.js';
import { byId } from './dom.js';

const OUTCOMES = {
  view: 'Whoever has this link can watch.',
  control: 'Whoever has this link can run anything as you.',
  off: 'Sharing is off.',
};

export function openSharing() {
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
