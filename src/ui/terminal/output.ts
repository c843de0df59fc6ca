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

/** JSON and YAML leave these controls as they are, and a terminal would act on them. */
export function escapeControls(quoted: string): string {
  return quoted.replace(
    /[\u007f-\u009f\u202a-\u202e\u2066-\u2069]/g,
    (control) => `\\u${control.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

export function toJson(value: unknown, indent = 0): string {
  return escapeControls(JSON.stringify(value, undefined, indent));
}

export function printJson(value: unknown, indent = 2): void {
  print(toJson(value, indent));
}

export function printLogLine(level: "info" | "warn" | "error", line: string): void {
  clearProgress();
  if (level === "info") print(line);
  else process.stderr.write(`${level === "warn" ? "warning" : "error"}: ${line}\n`);
}
