import { oneLine } from "../../os/text.ts";
import { type Style, styled } from "./style.ts";
import { graphemes, widthOf } from "./width.ts";

export type Cell = string | { text: string; style: Style };

const GAP = "  ";

export function truncate(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let kept = "";
  let used = 0;
  for (const segment of graphemes(text)) {
    used += widthOf(segment);
    if (used > width - 1) break;
    kept += segment;
  }
  return `${kept}…`;
}

/** Aligned lines, safe for a terminal. With `width`, the last column is cut to fit. */
export function table(rows: readonly (readonly Cell[])[], width = Number.POSITIVE_INFINITY): string[] {
  const cells = rows.map((row) =>
    row.map((cell) => {
      const text = oneLine(typeof cell === "string" ? cell : cell.text);
      return { text, width: widthOf(text), style: typeof cell === "string" ? undefined : cell.style };
    }),
  );
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, column) => cells.reduce((widest, row) => Math.max(widest, row[column]?.width ?? 0), 0));
  const room = Math.max(10, width - widths.reduce((sum, each) => sum + each + GAP.length, 0));
  return cells.map((row) =>
    row
      .map((cell, column) => {
        const padded = widths[column];
        return padded === undefined
          ? styled(cell.style, truncate(cell.text, room))
          : styled(cell.style, cell.text) + " ".repeat(padded - cell.width);
      })
      .join(GAP)
      .trimEnd(),
  );
}

export function headings(...names: string[]): Cell[] {
  return names.map((text) => ({ text, style: "dim" }));
}
