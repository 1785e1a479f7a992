/** The form that opens a session. */

import { linkTo } from './address.js';
import { call } from './api.js';
import { byId } from './dom.js';
import { messageOf } from './format.js';

/**
 * @param {string[]} taken The names in use.
 * @param {string} cwd
 */
export function askForSession(taken, cwd) {
  const [dialog, form] = [byId('new-session', HTMLDialogElement), byId('new-session-form', HTMLFormElement)];
  const [name, problem] = [byId('new-name', HTMLInputElement), byId('new-problem')];
  let number = 2;
  while (taken.includes(`shell-${number}`)) number++;
  form.reset();
  name.value = `shell-${number}`;
  byId('new-cwd', HTMLInputElement).value = cwd;
  problem.textContent = '';
  form.onsubmit = async (event) => {
    event.preventDefault();
    if (form.ariaBusy) return;
    const fields = [...new FormData(form)].map(([key, value]) => [key, String(value).trim()]);
    form.ariaBusy = 'true';
    try {
      const { session } = await call('open_session', Object.fromEntries(fields.filter(([, text]) => text)));
      dialog.close();
      location.hash = linkTo(session);
    } catch (error) {
      problem.textContent = messageOf(error);
    }
    form.ariaBusy = null;
  };
  dialog.showModal();
  name.select();
}
