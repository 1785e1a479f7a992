/** The status line: shell, directory, who runs what and for how long, interrupt, and take control. */

import { byId, element } from './dom.js';
import { badge, clock, shellName } from './format.js';

/** @import { Connection } from './connection.js' */
/** @import { Status } from './protocol.js' */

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
    byId('status').className = mood(status);
    byId('activity').replaceChildren(...activity(status));
    byId('interrupt').hidden = !(status?.running && connection.canType);
    byId('control').hidden = !(status && connection.canType);
    if (!status) return;
    byId('shell').textContent = shellName(status.shell);
    byId('cwd').textContent = byId('cwd').title = status.cwd;
    byId('control-label').textContent = status.holder === 'person' ? 'Hand back' : 'Take control';
    byId('held').hidden = status.holder !== 'person';
    document.body.classList.toggle('held', status.holder === 'person');
  };
  connection.on('status', show);
  connection.on('down', () => show());
  connection.on('open', ({ role }) => {
    document.body.dataset.role = role;
    byId('role').textContent = { owner: '', control: 'Guest', view: 'Guest · view only' }[role];
  });
}

/** @param {Status} [status] */
function mood(status) {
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
