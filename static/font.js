/** The terminal's font, sized by the width of a cell. */

export const FONT_FAMILY = getComputedStyle(document.documentElement).getPropertyValue('--mono');
export const LINE_HEIGHT = 1.15;
export const SCROLLBAR_PX = 12;

/** Large enough that hinting does not skew a glyph's proportions. */
const SAMPLE_PX = 1000;
/** Keeps a width that should be whole from being rounded down. */
const SLACK_PX = 0.02;

const context = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));

/** @param {number} fontSize */
function measure(fontSize) {
  context.font = `${fontSize}px ${FONT_FAMILY}`;
  return context.measureText('W');
}

/**
 * The font size whose cells are a whole number of device pixels wide, and such a cell as xterm.js lays it out.
 * WebGL rounds widths down and the DOM does not, so at any other size the text would jump when WebGL takes over.
 * @param {number} cellPx
 */
export function fontFor(cellPx) {
  const scale = devicePixelRatio;
  const fontSize = ((Math.round(cellPx * scale) + SLACK_PX) / scale) * (SAMPLE_PX / measure(SAMPLE_PX).width);
  const { width, fontBoundingBoxAscent, fontBoundingBoxDescent } = measure(fontSize);
  const glyphHeight = Math.ceil((fontBoundingBoxAscent + fontBoundingBoxDescent) * scale);
  return { fontSize, width, height: Math.floor(glyphHeight * LINE_HEIGHT) / scale };
}
