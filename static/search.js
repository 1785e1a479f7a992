/** The bar that searches the scrollback. */

import { byId } from './dom.js';
import { SCROLLBAR_PX } from './font.js';
import { darkScheme } from './theme.js';
import { SearchAddon } from './vendor/addon-search.js';

/** @import { Fit } from './fit.js' */
/** @import { Terminal } from './vendor/xterm.js' */

/** Each highlight is an element. Matches past this many are still found. */
const MAX_HIGHLIGHTS = 1000;

const [bar, field, tally] = [byId('search'), byId('search-text', HTMLInputElement), byId('search-tally')];
const toggles = { caseSensitive: byId('search-case'), wholeWord: byId('search-word'), regex: byId('search-regex') };
const addon = new SearchAddon({ highlightLimit: MAX_HIGHLIGHTS });
/** The addon scrolls only up and down. */
let revealMatch = () => {};

/**
 * @param {Terminal} terminal
 * @param {Fit} fit
 */
export function openSearch(terminal, fit) {
  if (!field.oninput) setUp(terminal, fit);
  const selection = terminal.getSelection();
  if (selection && !selection.includes('\n')) field.value = selection;
  bar.hidden = false;
  field.focus();
  field.select();
  restart();
}

/**
 * @param {Terminal} terminal
 * @param {Fit} fit
 */
function setUp(terminal, fit) {
  // Marks the matches on the scrollbar.
  terminal.options.overviewRuler = { width: SCROLLBAR_PX };
  terminal.loadAddon(addon);
  addon.onDidChangeResults(({ resultIndex, resultCount }) => {
    const total = resultCount >= MAX_HIGHLIGHTS ? `${MAX_HIGHLIGHTS}+` : resultCount;
    if (resultCount) report(resultIndex < 0 ? `${total} matches` : `${resultIndex + 1} of ${total}`);
    else report(field.value && 'No matches', Boolean(field.value));
  });
  revealMatch = () => fit.revealSelection();
  const close = () => {
    bar.hidden = true;
    addon.clearDecorations();
    terminal.focus();
  };
  field.oninput = restart;
  field.onkeydown = (event) => {
    if (event.key === 'Enter') find(event.shiftKey ? 'findNext' : 'findPrevious');
  };
  bar.onkeydown = (event) => {
    if (event.key === 'Escape') close();
  };
  for (const toggle of Object.values(toggles)) {
    toggle.onclick = () => {
      toggle.ariaPressed = String(toggle.ariaPressed !== 'true');
      restart();
    };
  }
  byId('search-up').onclick = () => find('findPrevious');
  byId('search-down').onclick = () => find('findNext');
  byId('search-close').onclick = close;
}

/** The addon keeps its highlights when only an option changes. */
function restart() {
  addon.clearDecorations();
  find('findPrevious');
}

/** @param {'findNext' | 'findPrevious'} direction Upwards is the usual one: the newest match comes first. */
function find(direction) {
  const options = Object.entries(toggles).map(([name, toggle]) => [name, toggle.ariaPressed === 'true']);
  const [matchBackground, activeMatchBackground] = darkScheme.matches ? ['#574516', '#9a5b00'] : ['#fdeaa8', '#ffb648'];
  const ruler = { matchOverviewRuler: '#d99a1c', activeMatchColorOverviewRuler: '#f07800' };
  const decorations = { matchBackground, activeMatchBackground, activeMatchBorder: '#f07800', ...ruler };
  try {
    if (addon[direction](field.value, { ...Object.fromEntries(options), decorations })) revealMatch();
  } catch (error) {
    if (!(error instanceof SyntaxError)) throw error;
    addon.clearDecorations();
    report('Bad pattern', true);
  }
}

/** @param {string} text */
function report(text, failed = false) {
  tally.textContent = text;
  field.ariaInvalid = String(failed);
}
