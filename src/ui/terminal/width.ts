import type stringWidth from "string-width";

/** Text in which each character is one cell: ASCII, accented Latin, and the marks that crew itself prints. */
const SIMPLE = /^[ -~\u00c0-\u024f…─❯█↑↓]*$/;

let measure: typeof stringWidth | undefined;
let segmenter: Intl.Segmenter | undefined;

/** In a terminal's cells. */
export function widthOf(text: string): number {
  if (SIMPLE.test(text)) return text.length;
  // Loading Unicode's tables takes half as long as starting Node, so it waits for text that needs them.
  measure ??= require("string-width").default as typeof stringWidth;
  return measure(text);
}

/** What a person sees as single characters. */
export function* graphemes(text: string): Generator<string> {
  if (SIMPLE.test(text)) return yield* text;
  segmenter ??= new Intl.Segmenter();
  // Segmenting takes time that grows with the square of the length, so a long text goes in pieces.
  for (const [piece] of text.matchAll(/.{1,1000}/gsu)) {
    for (const { segment } of segmenter.segment(piece)) yield segment;
  }
}
