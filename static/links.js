/** Makes web addresses clickable, both printed ones and those behind text (OSC 8). */

import { byId } from './dom.js';
import { WebLinksAddon } from './vendor/addon-web-links.js';

/** @import { ILinkHandler, Terminal } from './vendor/xterm.js' */

const URL_CHARACTER = String.raw`[^\s"'<>\x60{}|\\^()[\]]`;
/** Brackets belong to an address only in pairs, so `(see http://a/b)` ends at `b` and `http://a/b_(c)` is whole. */
const BRACKETED = String.raw`\((?:${URL_CHARACTER}|\(${URL_CHARACTER}*\))*\)|\[${URL_CHARACTER}*\]`;
/** Punctuation at the end belongs to the sentence. */
const URL_PATTERN = new RegExp(String.raw`https?://(?:${URL_CHARACTER}|${BRACKETED})+(?<![.,:;!?*])`, 'i');

/** @param {Terminal} terminal */
export function enableLinks(terminal) {
  const hint = byId('link-hint');
  /** @satisfies {ILinkHandler} xterm.js offers only http and https links, unless it is told otherwise. */
  const handler = {
    activate(/** @type {MouseEvent} */ event, /** @type {string} */ address) {
      if (event.button === 0 && !terminal.hasSelection()) open(address, '_blank', 'noopener,noreferrer');
    },
    // A link's text can say anything, so show where it leads.
    hover: (/** @type {MouseEvent} */ _, /** @type {string} */ address) => (hint.textContent = new URL(address).href),
    leave: () => (hint.textContent = ''),
  };
  terminal.options.linkHandler = handler;
  terminal.loadAddon(new WebLinksAddon(handler.activate, { ...handler, urlRegex: URL_PATTERN }));
}
