/** The dialog that sets the approval mode, and lists the rules. */

import { call } from './api.js';
import { byId, element, iconButton } from './dom.js';
import { exactText } from './exact-text.js';

/** @import { ApprovalSettings } from './protocol.js' */

const dialog = byId('rules', HTMLDialogElement);
const modes = [...dialog.querySelectorAll('input')];

export async function openApprovalSettings() {
  let settings = await call('get_approvals', {});
  /** @param {Promise<ApprovalSettings>} change If it fails, the dialog goes back to what still holds. */
  const apply = (change) => change.then((changed) => (settings = changed)).finally(() => draw(settings, apply));
  for (const radio of modes) radio.onchange = () => apply(call('set_approval_mode', { mode: radio.value }));
  draw(settings, apply);
  dialog.showModal();
}

/**
 * @param {ApprovalSettings} settings
 * @param {(change: Promise<ApprovalSettings>) => void} apply
 */
function draw({ mode, remembered, deny, ask, allow }, apply) {
  for (const radio of modes) radio.checked = radio.value === mode;
  /** @param {string} rule */
  const removeButton = (rule) =>
    iconButton('trash', `Remove ${rule}`, () => apply(call('forget_approval_rule', { rule })));
  const configured = Object.entries({ deny, ask, allow }).flatMap(([verdict, rules]) =>
    rules.map((rule) => row(rule, element('small', {}, verdict))),
  );
  byId('rules-remembered').replaceChildren(...remembered.map((rule) => row(rule, removeButton(rule))));
  byId('rules-configured').replaceChildren(...configured);
}

/**
 * @param {string} rule
 * @param {HTMLElement} beside
 */
function row(rule, beside) {
  return element('li', {}, element('code', { className: 'exact' }, exactText(rule)), beside);
}
