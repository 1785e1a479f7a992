/** What can be done with one command, offered beside its mark. */

import { copy } from './clipboard.js';
import { recall } from './command-line.js';
import { copyCommand, copyOutput } from './copy.js';
import { byId, element, navigateWithArrows } from './dom.js';
import { summary } from './format.js';
import { inspectCommand } from './inspector.js';

/** @import { Connection } from './connection.js' */
/** @import { Marks } from './marks.js' */
/** @import { Command } from './protocol.js' */

const GAP_PX = 4;

const menu = byId('menu');
navigateWithArrows(menu, 'button');
menu.addEventListener('keydown', ({ key }) => key === 'Tab' && menu.hidePopover());

/**
 * @param {Command} command
 * @param {DOMRect} place
 * @param {Connection} connection
 * @param {Marks} marks
 */
export function openMenu(command, place, connection, marks) {
  const { command_id, command: text, source } = command;
  const shown = marks.shownOutput(command_id);
  const items = [item('Copy output', () => (connection.isOwner ? copyOutput(command_id, shown) : copy(shown ?? '')))];
  if (connection.isOwner) {
    items.unshift(
      item(source === 'ai' ? 'See what the AI was given' : 'See the full output', () => inspectCommand(command)),
    );
    items.push(item('Copy command', () => copyCommand(command_id)));
    items.push(item('Put on the command line', () => recall({ command_id }, connection)));
  }
  byId('menu-command').textContent = text;
  byId('menu-summary').textContent = summary(command);
  byId('menu-items').replaceChildren(...items);
  menu.togglePopover(true);
  const fitsBelow = place.bottom + GAP_PX + menu.offsetHeight < innerHeight;
  menu.style.top = `${fitsBelow ? place.bottom + GAP_PX : Math.max(0, place.top - GAP_PX - menu.offsetHeight)}px`;
  items[0]?.focus();
}

/**
 * @param {string} label
 * @param {() => void} action
 */
function item(label, action) {
  const onclick = () => {
    menu.hidePopover();
    action();
  };
  return element('button', { role: 'menuitem', onclick }, label);
}
