/** Shows text that is about to run or has run, so that nothing in it can hide. */

import { element } from './dom.js';

/** A run of one character that draws nothing, passes for a space, or changes the direction of text. */
const INVISIBLE = /(?![ \t\n])([\p{C}\p{Z}\p{Default_Ignorable_Code_Point}\u2800])\1*/gu;
/** @type {Record<string, string>} */
const NAMES = { '\r': 'CR', '\x1b': 'ESC' };
/** @type {Record<string, string>} By a line's first character. */
const DIFF_CLASSES = { '+': 'added', '-': 'removed', '@': 'hunk' };
/** It only repeats the path, and would be coloured like a change. */
const DIFF_HEADER = /^--- .*\n\+\+\+ .*\n(?=@@)/;

/**
 * The text, with a visible label in place of each invisible character.
 * @param {string} text
 */
export function exactText(text) {
  const fragment = new DocumentFragment();
  let end = 0;
  for (const { 0: run, 1: character = '', index } of text.matchAll(INVISIBLE)) {
    const code = character.codePointAt(0)?.toString(16).toUpperCase().padStart(4, '0');
    const times = run.length / character.length;
    const label = (NAMES[character] ?? `U+${code}`) + (times > 1 ? ` ×${times}` : '');
    fragment.append(
      text.slice(end, index),
      element('span', { className: 'invisible', title: 'An invisible character' }, label),
    );
    end = index + run.length;
  }
  fragment.append(text.slice(end));
  return fragment;
}

/**
 * The exact text, with every occurrence of the parts highlighted.
 * @param {string} text
 * @param {string[]} parts
 */
export function highlightedText(text, parts) {
  const highlighted = new Uint8Array(text.length);
  for (const part of parts.filter(Boolean)) {
    for (let at = text.indexOf(part); at >= 0; at = text.indexOf(part, at + part.length)) {
      highlighted.fill(1, at, at + part.length);
    }
  }
  const fragment = new DocumentFragment();
  for (let start = 0, end = 0; start < text.length; start = end) {
    end = highlighted.indexOf(highlighted[start] ? 0 : 1, start);
    if (end < 0) end = text.length;
    const piece = exactText(text.slice(start, end));
    fragment.append(highlighted[start] ? element('mark', {}, piece) : piece);
  }
  return fragment;
}

/** @param {string} diff In unified format. */
export function diffView(diff) {
  /** @type {{sign: string, text: string}[]} Neighbouring lines of one kind share an element: a file can have very many. */
  const blocks = [];
  for (const line of diff.replace(DIFF_HEADER, '').split(/(?<=\n)/)) {
    const last = blocks.at(-1);
    if (last?.sign === line.charAt(0)) last.text += line;
    else blocks.push({ sign: line.charAt(0), text: line });
  }
  const view = element('pre', { className: 'exact diff' });
  for (const { sign, text } of blocks)
    view.append(element('div', { className: DIFF_CLASSES[sign] ?? '' }, exactText(text)));
  return view;
}
