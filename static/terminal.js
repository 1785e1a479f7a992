/** Sets up xterm.js: its widths, its colours, and which of its data goes to the shell. */

import { byId } from './dom.js';
import { FONT_FAMILY, LINE_HEIGHT, measureGlyphsOnCanvas } from './font.js';
import { followSystemTheme } from './theme.js';
import { Unicode11Addon } from './vendor/addon-unicode11.js';
import { Terminal } from './vendor/xterm.js';

/** @import { Connection } from './connection.js' */
/** @import { IUnicodeVersionProvider } from './vendor/xterm.js' */

/** WCAG AA. Programs choose colours for a dark background, and PowerShell's yellow would vanish on white. */
const MINIMUM_CONTRAST = 4.5;
const QUERIES = [
  { final: 'c' },
  { prefix: '>', final: 'c' },
  { final: 'n' },
  { prefix: '?', final: 'n' },
  { intermediates: '$', final: 'p' },
  { prefix: '?', intermediates: '$', final: 'p' },
];
const COLOUR_CODES = [4, 10, 11, 12];
/** Emoji added after Unicode 11 lie in this range. The server counts them as wide. */
const LATER_EMOJI = { first: 0x1f6d5, last: 0x1faff, asWideAs: 0x1f600 };
/** Emoji of several characters: a flag, or pictures with a skin tone or with joiners between them. */
const JOINED_EMOJI = /\p{RI}{2}|\p{ExtPict}(?:\ufe0f?(?:\p{EMod}|\u200d\p{ExtPict}))+\ufe0f?/gu;

/** @param {Connection} connection */
export function createTerminal(connection) {
  const terminal = new Terminal({
    allowProposedApi: true,
    fontFamily: FONT_FAMILY,
    lineHeight: LINE_HEIGHT,
    minimumContrastRatio: MINIMUM_CONTRAST,
    rescaleOverlappingGlyphs: true,
  });
  followSystemTheme(terminal);
  useServerWidths(terminal);
  ignoreQueries(terminal);

  const encoder = new TextEncoder();
  terminal.onData((text) => connection.type(encoder.encode(text)));
  terminal.onBinary((text) => connection.type(Uint8Array.from(text, (byte) => byte.charCodeAt(0))));
  connection.on('open', ({ scrollback, role }) => (terminal.options = { scrollback, disableStdin: role === 'view' }));
  return terminal;
}

/** @param {Terminal} terminal */
export function openTerminal(terminal) {
  terminal.open(byId('terminal'));
  measureGlyphsOnCanvas(terminal);
  terminal.registerCharacterJoiner(findJoinedEmoji);
  terminal.textarea?.setAttribute('aria-describedby', 'terminal-help');
}

/**
 * Each range is drawn as one picture. It keeps the cells of all its characters, as the server and the shell count them.
 * @param {string} row
 * @returns {[number, number][]}
 */
function findJoinedEmoji(row) {
  return [...row.matchAll(JOINED_EMOJI)].map(({ index, 0: emoji }) => [index, index + emoji.length]);
}

/**
 * Moves drawing to the GPU. Without WebGL, or once it is lost, xterm.js draws with the DOM.
 * @param {Terminal} terminal
 */
export async function enableWebgl(terminal) {
  const { WebglAddon } = await import('./vendor/addon-webgl.js');
  try {
    const addon = new WebglAddon();
    addon.onContextLoss(() => addon.dispose());
    terminal.loadAddon(addon);
  } catch (error) {
    console.info('Drawing without WebGL:', error);
  }
}

/**
 * The server answers each query once; an answer from every tab would reach the shell as typing.
 * @param {Terminal} terminal
 */
function ignoreQueries({ parser }) {
  for (const query of QUERIES) parser.registerCsiHandler(query, () => true);
  for (const code of COLOUR_CODES) parser.registerOscHandler(code, (data) => data.includes('?'));
  parser.registerDcsHandler({ intermediates: '$', final: 'q' }, () => true);
}

/** @param {Terminal} terminal */
function useServerWidths({ unicode }) {
  /** @param {number} code */
  const known = (code) => {
    const inRange = code >= LATER_EMOJI.first && code <= LATER_EMOJI.last;
    return inRange && /\p{Emoji_Presentation}/u.test(String.fromCodePoint(code)) ? LATER_EMOJI.asWideAs : code;
  };
  /** @param {IUnicodeVersionProvider} eleven */
  const register = (eleven) => {
    unicode.register({
      version: 'server',
      wcwidth: (code) => eleven.wcwidth(known(code)),
      charProperties: (code, preceding) => eleven.charProperties(known(code), preceding),
    });
  };
  // The addon gives its width table only to a terminal, so pass it a stand-in.
  new Unicode11Addon().activate(/** @type {Terminal} */ ({ unicode: { register } }));
  unicode.activeVersion = 'server';
}
