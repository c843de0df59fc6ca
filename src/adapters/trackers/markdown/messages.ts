import { proseLines } from "../../../domain/prose.ts";
import type { TicketMessage } from "../../../domain/tracker.ts";
import { addressedText } from "../common/address.ts";
import { digest } from "../common/digest.ts";

/** Each runs from a line starting `@crew` to the end of its paragraph, and is known by its text, not its place. */
export function messagesIn(ticketId: string, description: string, createdAt: number): TicketMessage[] {
  const paragraphs: string[][] = [];
  let open: string[] | undefined;
  for (const line of proseLines(description)) {
    const start = addressedText(line);
    if (start !== undefined) {
      open = [start];
      paragraphs.push(open);
    } else if (line.trim() === "") open = undefined;
    else open?.push(line.trimEnd());
  }
  const repeats = new Map<string, number>();
  return paragraphs.flatMap((lines) => {
    const text = lines.join("\n").trim();
    const repeat = repeats.get(text) ?? 0;
    repeats.set(text, repeat + 1);
    return text ? { id: digest(ticketId, text, repeat), ticketId, author: "the ticket's file", text, createdAt } : [];
  });
}
