/** The terminal's font, sized by the width of a cell. */

/** @import { Terminal } from './vendor/xterm.js' */

export const FONT_FAMILY = getComputedStyle(document.documentElement).getPropertyValue('--mono');
export const LINE_HEIGHT = 1.15;
/** As xterm.js draws it. */
export const SCROLLBAR_PX = 14;

/** Large enough that hinting does not skew a glyph's proportions. */
const SAMPLE_PX = 1000;
/** Keeps a width that should be whole from being rounded down. */
const ROUNDING_MARGIN_PX = 0.02;

const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
context.fontKerning = 'none';

/** @param {number} fontSize */
function measure(fontSize, text = 'W', variant = '') {
  context.font = `${variant} ${fontSize}px ${FONT_FAMILY}`;
  return context.measureText(text);
}

/**
 * The font size whose cells are a whole number of device pixels wide, and such a cell as xterm.js lays it out.
 * WebGL rounds widths down and the DOM does not, so at any other size the text would jump when WebGL takes over.
 * @param {number} cellPx
 */
export function fontFor(cellPx) {
  const scale = devicePixelRatio;
  const fontSize = ((Math.round(cellPx * scale) + ROUNDING_MARGIN_PX) / scale) * (SAMPLE_PX / measure(SAMPLE_PX).width);
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = measure(fontSize);
  const glyphHeight = Math.ceil((fontBoundingBoxAscent + fontBoundingBoxDescent) * scale);
  return { fontSize, width, height: Math.floor(glyphHeight * LINE_HEIGHT) / scale };
}

/**
 * xterm.js 6.0 reads each new glyph's width from a span, which lays out the page every time: a tenth of a new tab's wait.
 * @param {Terminal} terminal An open one.
 */
export function measureGlyphsOnCanvas({ element, options }) {
  for (const span of element?.querySelector('.xterm-width-cache-measure-container')?.querySelectorAll('span') ?? []) {
    const { style } = span;
    const get = () => measure(options.fontSize ?? 0, span.textContent, `${style.fontStyle} ${style.fontWeight}`).width;
    Object.defineProperty(span, 'offsetWidth', { get });
  }
}
