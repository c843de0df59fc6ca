import { styleText } from "node:util";
import type { RunState } from "../../domain/state.ts";

export type Style = "bold" | "dim" | "red" | "green" | "yellow" | "blue" | "cyan" | "magenta";

export const STATE_STYLES: Record<RunState, Style> = {
  preparing: "cyan",
  working: "blue",
  "needs-input": "yellow",
  verifying: "cyan",
  "awaiting-approval": "yellow",
  "in-review": "green",
  waiting: "dim",
  paused: "magenta",
  failed: "red",
  done: "dim",
};

/** Plain when stdout is not a terminal, or `NO_COLOR` is set. */
export function styled(style: Style | undefined, text: string): string {
  return style !== undefined && process.stdout.isTTY && !process.env.NO_COLOR && process.env.TERM !== "dumb"
    ? styleText(style, text, { validateStream: false })
    : text;
}
