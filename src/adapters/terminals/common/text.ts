import { CrewError } from "../../../domain/errors.ts";
import { inert, oneLine } from "../../../os/text.ts";

/** What is typed and what is pasted, with nothing left that could end the paste or act as a key. */
export function messageParts(lead: string, text: string): { typed: string; pasted: string } {
  const typed = oneLine(lead);
  const pasted = inert(text.replace(/\r\n?/g, "\n"));
  return { typed: typed && pasted ? `${typed} ` : typed, pasted };
}

export function plainScreen(screen: string): string {
  return screen
    .split("\n")
    .map((line) => line.trimEnd())
    .join("\n")
    .trimEnd();
}

/** Writes all but plain path characters as `\ooo`, which both tmux and printf read back. */
export function octalEscaped(text: string): string {
  return text.replace(/[^\w/.-]+/g, (special) =>
    Array.from(Buffer.from(special), (byte) => `\\${byte.toString(8).padStart(3, "0")}`).join(""),
  );
}

export function noTerminal(run: string): CrewError {
  return new CrewError(`${run} has no open terminal`, { remedy: "`crew resume` opens it again." });
}

export function notListening(run: string): CrewError {
  return new CrewError(`Nothing is reading input in the terminal of ${run}, so the message was not sent`);
}
