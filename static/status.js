/** The status line: shell, directory, who runs what and for how long, who has control, and where keys are going. */

import { byId, element } from './dom.js';
import { badge, clock, hostBadge, shellName } from './format.js';

/** @import { Connection } from './connection.js' */
/** @import { Status } from './protocol.js' */

const KEY_DESTINATIONS = {
  draft: 'Your keys wait for the prompt',
  queued: 'Runs after the AI’s command',
  nowhere: 'The hidden prompt has ended, so the rest of this line goes nowhere',
};

/** @param {Connection} connection */
export function showStatus(connection) {
  let timer = 0;
  /** @param {number} startedAt */
  const tick = (startedAt) => {
    const elapsed = performance.now() - startedAt;
    byId('elapsed').textContent = elapsed < 1000 ? '' : clock(elapsed);
    timer = setTimeout(tick, 1000 - (elapsed % 1000), startedAt);
  };
  /** @param {Status} [status] */
  const show = (status) => {
    clearTimeout(timer);
    byId('elapsed').textContent = '';
    if (status?.running) tick(performance.now() - status.running.elapsed_ms);
    byId('status').className = stateClass(status);
    byId('activity').replaceChildren(...activity(status));
    byId('interrupt').hidden = !(status?.running && connection.canType);
    byId('control').hidden = !(status && connection.canType) || Boolean(status.paused);
    byId('pause').hidden = !(status && connection.isOwner);
    showKeyDestination(status);
    if (!status) return;
    showPlace(status);
    byId('control-label').textContent = status.holder === 'person' ? 'Hand back' : 'Take control';
    byId('pause-label').textContent = status.paused ? 'Resume the AI' : 'Pause the AI everywhere';
    byId('held').textContent = status.paused ? 'The AI is paused everywhere' : 'The AI can read, but not type';
    byId('held').hidden = status.holder !== 'person' && !status.paused;
    document.body.classList.toggle('paused', Boolean(status.paused));
    document.body.classList.toggle('held', status.holder === 'person');
  };
  connection.on('status', show);
  connection.on('down', () => show());
  connection.on('open', ({ role }) => {
    document.body.dataset.role = role;
    byId('role').textContent = { owner: '', control: 'Guest', view: 'Guest · view only' }[role];
  });
}

/** @param {Status} status */
function showPlace(status) {
  const { inside } = status;
  const { shell, cwd } = inside ?? status;
  byId('host').replaceChildren(...hostBadge(inside && [inside.user, inside.host].filter(Boolean).join('@')));
  byId('shell').textContent = shellName(shell);
  byId('cwd').textContent = byId('cwd').title = cwd;
  document.body.classList.toggle('inside', Boolean(inside));
}

/** @param {Status} [status] */
function showKeyDestination(status) {
  byId('keys').hidden = !status?.keys;
  byId('keys-destination').textContent = status?.keys ? KEY_DESTINATIONS[status.keys] : '';
  byId('keys-draft').textContent = status?.draft ?? '';
}

/** @param {Status} [status] */
function stateClass(status) {
  if (!status?.alive) return 'off';
  if (!status.running) return 'ready';
  return status.state === 'AWAITING_INPUT' ? 'waiting' : 'running';
}

/** @param {Status} [status] */
function activity(status) {
  if (!status) return ['Not connected'];
  if (!status.alive) return ['No shell'];
  if (!status.running) return ['Ready'];
  const { source, command } = status.running;
  const doing = status.state === 'AWAITING_INPUT' ? 'Waiting for input' : 'Running';
  return [element('span', {}, doing), badge(source), element('code', { title: command }, command)];
}
