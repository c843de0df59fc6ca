import { inert, oneLine } from "../../os/text.ts";
import { type Style, styled } from "./style.ts";
import { type Cell, table } from "./table.ts";
import { graphemes, widthOf } from "./width.ts";

/** A word with the space before it. A short command in backticks counts as one, so that it can be copied. */
const WORD = / *(?:`[^`]{1,50}`\S*|\S+)/g;
const NARROWEST = 10;

/** The terminal's; a pipe gets whole lines. */
export function outputWidth(): number {
  return process.stdout.columns || Number.POSITIVE_INFINITY;
}

function wrapLine(text: string, width: number): string[] {
  const lines: string[] = [];
  let [line, used] = ["", 0];
  for (const word of text.trimEnd().match(WORD) ?? []) {
    const tooLong = word.length > 4 * width || widthOf(word.trimStart()) > width;
    for (const piece of tooLong ? graphemes(word) : [word]) {
      if (used + widthOf(piece) > width) {
        if (line !== "") lines.push(line);
        line = piece.trimStart();
        used = widthOf(line);
      } else {
        line += piece;
        used += widthOf(piece);
      }
    }
  }
  return [...lines, line];
}

/** Anyone's text as lines that are safe for a terminal and fit `width`. Nothing is cut. */
export function paragraph(
  text: string,
  { indent = 0, style, width = outputWidth() }: { indent?: number; style?: Style; width?: number } = {},
): string[] {
  const room = Math.max(NARROWEST, width - indent);
  return inert(text)
    .split("\n")
    .flatMap((line) => (Number.isFinite(room) ? wrapLine(line.replaceAll("\t", "  "), room) : line))
    .map((line) => (line === "" ? "" : " ".repeat(indent) + styled(style, line)));
}

/** As `table`, but the last column wraps. Without `width`, a path or link stays whole, for the terminal to fold. */
export function wrappedTable(rows: readonly (readonly Cell[])[], width?: number): string[] {
  // The mark keeps the padding before it.
  const leads = table(rows.map((row) => [...row.slice(0, -1), "|"])).map((lead) => lead.slice(0, -1));
  const indent = widthOf(leads[0] ?? "");
  return rows.flatMap((row, index) => {
    const last = row.at(-1) ?? "";
    const { text, style } = typeof last === "string" ? { text: last, style: undefined } : last;
    const room = (width ?? (text.includes(" ") ? outputWidth() : Number.POSITIVE_INFINITY)) - indent;
    const lines = paragraph(oneLine(text), { style, width: room });
    return lines.map((line, at) => (at === 0 ? leads[index] : " ".repeat(indent)) + line);
  });
}
