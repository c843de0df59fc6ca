import { proseLines } from "../../../domain/prose.ts";
import type { TicketMessage } from "../../../domain/tracker.ts";
import { addressedText } from "../common/address.ts";
import { digest } from "../common/digest.ts";

/** Parts a description into its messages, each from a line starting `@crew` to the end of its paragraph, and the rest. */
export function splitMessages(description: string): { messages: string[]; rest: string } {
  if (!/@crew/i.test(description)) return { messages: [], rest: description };
  const written = description.split(/\r\n|\r|\n/);
  const paragraphs: string[][] = [];
  const rest: string[] = [];
  let open: string[] | undefined;
  for (const [index, line] of proseLines(description).entries()) {
    const start = addressedText(line);
    if (start !== undefined) {
      open = [start];
      paragraphs.push(open);
    } else if (line.trim() === "") open = undefined;
    else open?.push(line.trimEnd());
    if (open === undefined) rest.push(written[index] ?? "");
  }
  return { messages: paragraphs.map((lines) => lines.join("\n").trim()).filter(Boolean), rest: rest.join("\n") };
}

/** A message is known by its text, not its place. */
export function messagesIn(ticketId: string, description: string, createdAt: number): TicketMessage[] {
  const repeats = new Map<string, number>();
  return splitMessages(description).messages.map((text) => {
    const repeat = repeats.get(text) ?? 0;
    repeats.set(text, repeat + 1);
    const id = digest(ticketId, text, repeat);
    return { id, ticketId, author: "the ticket's file", text, createdAt, mayCommand: true };
  });
}
