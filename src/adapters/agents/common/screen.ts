import type { Activity } from "../../../domain/agent.ts";
import { inert } from "../../../os/text.ts";
import { clip } from "./closing-message.ts";

const BUSY = /\b(esc|ctrl\+c)( again)?( to)? (interrupt|stop)\b|\(esc to cancel|^[\u2801-\u28ff]{1,2} +[a-z]/im;
const DIALOG_FOOTER =
  /\benter to (confirm|select|continue|submit)|\besc to (cancel|exit|go back)|\benter (continue|confirm|select)\b|\bpress (enter|any key) to|[([]y\/n[)\]]|paste (the )?code here|waiting for auth/i;
const SELECTED_CHOICE = /^\s*[❯›>●] ?\d\. \S/;
const CHOICE = /^\s*\d\. \S/;
const INPUT_HINT = /\? for shortcuts|shift\+tab to cycle|% (context )?left|type your message/i;

/** The screen's lines, without frames. Blank ones stay, one at a time, since they part paragraphs. */
export function screenLines(screen: string): string[] {
  return inert(screen)
    .replace(/[\u2500-\u259f]/g, " ")
    .split("\n")
    .map((line) => line.trim())
    .filter((line, index, lines) => line !== "" || (index > 0 && lines[index - 1] !== ""));
}

function bottom(screen: string, count: number): string[] {
  return screenLines(screen).filter(Boolean).slice(-count);
}

export function showsBusy(screen: string): boolean {
  return BUSY.test(bottom(screen, 10).join("\n"));
}

export function showsInterruption(screen: string): boolean {
  return /\bInterrupted\b|Conversation interrupted|[Dd]eclined to answer/.test(bottom(screen, 10).join("\n"));
}

export function showsInput(screen: string): boolean {
  return INPUT_HINT.test(bottom(screen, 4).join("\n"));
}

/** A dialog or sign-in screen. It takes the place of the input box, so only the bottom of the screen counts. */
export function dialogOn(screen: string): Activity | undefined {
  if (showsInput(screen) || showsBusy(screen)) return undefined;
  const lines = bottom(screen, 12);
  const hasChoices = lines.some((line) => SELECTED_CHOICE.test(line)) && lines.some((line) => CHOICE.test(line));
  if (!hasChoices && !DIALOG_FOOTER.test(lines.slice(-3).join("\n"))) return undefined;
  return { kind: "asking", question: clip(bottom(screen, 20).join("\n")), dialog: true };
}
