/** A dialog that asks the person to confirm an action. */

import { byId, element } from './dom.js';
import { exactText } from './exact-text.js';

/**
 * @param {string} title
 * @param {string} text
 * @param {string[]} choices The first is the default.
 * @param {string} [sample] Shown as code.
 * @returns {Promise<string>} The choice; empty if there was none.
 */
export function confirmChoice(title, text, choices, sample = '') {
  const dialog = byId('question', HTMLDialogElement);
  byId('question-title').textContent = title;
  byId('question-text').textContent = text;
  byId('question-sample').replaceChildren(sample && exactText(sample.replaceAll('\r\n', '\n')));
  const buttons = choices.map((value, index) =>
    element('button', { value, className: index ? 'plain' : 'primary', autofocus: !index }, value),
  );
  byId('question-choices').replaceChildren(element('button', { className: 'plain' }, 'Cancel'), ...buttons.reverse());
  dialog.returnValue = '';
  dialog.showModal();
  return new Promise((resolve) => (dialog.onclose = () => resolve(dialog.returnValue)));
}
