import { inert } from "../../os/text.ts";
import { clearProgress } from "./progress.ts";

/** For text that is already safe for a terminal, and may be coloured. */
export function print(text: string): void {
  clearProgress();
  process.stdout.write(`${text}\n`);
}

/** For text that holds anyone else's words. */
export function say(text: string): void {
  print(inert(text));
}

export function printJson(value: unknown, indent = 2): void {
  // JSON leaves these controls as they are, and a terminal would act on them.
  const asEscape = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  print(JSON.stringify(value, null, indent).replace(/[\u007f-\u009f]/g, asEscape));
}

export function printLogLine(level: "info" | "warn" | "error", line: string): void {
  clearProgress();
  if (level === "info") print(line);
  else process.stderr.write(`${level === "warn" ? "warning" : "error"}: ${line}\n`);
}
