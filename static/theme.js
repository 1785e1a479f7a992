/** The terminal's colours, light or dark as the system is. Those of the rest are in styles/base.css. */

/** @import { ITheme, Terminal } from './vendor/xterm.js' */

const NAMES = ['Black', 'Red', 'Green', 'Yellow', 'Blue', 'Magenta', 'Cyan', 'White'];

/**
 * @param {{background: string, foreground: string, selection: string, normal: string[], bright: string[]}} colours
 * @returns {ITheme}
 */
function theme({ background, foreground, selection, normal, bright }) {
  return {
    background,
    foreground,
    cursor: foreground,
    cursorAccent: background,
    selectionBackground: selection,
    overviewRulerBorder: background,
    ...Object.fromEntries(NAMES.map((name, index) => [name.toLowerCase(), normal[index]])),
    ...Object.fromEntries(NAMES.map((name, index) => [`bright${name}`, bright[index]])),
  };
}

const DARK = theme({
  background: '#15171c',
  foreground: '#d5d9e0',
  selection: '#2c4a73',
  normal: ['#22252c', '#f0686d', '#56c580', '#dfb95c', '#2b66c9', '#c083f0', '#45bfd0', '#d5d9e0'],
  bright: ['#7f8795', '#ff8589', '#74dc9a', '#f2d479', '#82b6ff', '#d5a4fa', '#6fd8e6', '#f6f7f9'],
});
const LIGHT = theme({
  background: '#ffffff',
  foreground: '#23272f',
  selection: '#bcd8fb',
  normal: ['#23272f', '#c42b35', '#17793c', '#8a6500', '#1a5fd0', '#8c3bc9', '#0b7483', '#5b6370'],
  bright: ['#6b7380', '#d32f3a', '#188542', '#946c00', '#246be0', '#9a47d8', '#0c7f90', '#8b929e'],
});

export const darkScheme = matchMedia('(prefers-color-scheme: dark)');

/** @param {Terminal} terminal */
export function followSystemTheme(terminal) {
  const apply = () => (terminal.options.theme = darkScheme.matches ? DARK : LIGHT);
  darkScheme.addEventListener('change', apply);
  apply();
}
