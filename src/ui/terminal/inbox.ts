import type { InboxItem, InboxKind } from "../../app/inbox.ts";
import { oneLine } from "../../os/text.ts";
import { age } from "../../text/units.ts";
import { caveatLines } from "./board.ts";
import { type Style, styled } from "./style.ts";
import { table, truncate } from "./table.ts";
import { outputWidth, paragraph } from "./wrap.ts";

const MAX_HELD = 10;
const MAX_QUOTE = 220;
const KIND_STYLES: Partial<Record<InboxKind, Style>> = {
  failed: "red",
  damaged: "red",
  paused: "magenta",
  review: "green",
};

function answerLines({ kind, url, commands }: InboxItem): string[] {
  const edit = kind === "held" && url ? [`  ${styled("dim", "edit")} ${oneLine(url)}`] : [];
  return [...edit, ...commands.map((command) => `  ${styled("dim", "$")} ${styled("cyan", oneLine(command))}`)];
}

export function inboxLines(inbox: readonly InboxItem[]): string[] {
  const hidden = new Set(inbox.filter(({ kind }) => kind === "held").slice(MAX_HELD));
  const items = inbox.filter((item) => !hidden.has(item));
  const rows = items.map(({ kind, ticket, since, title }) => [
    { text: ticket, style: "bold" } as const,
    { text: kind, style: KIND_STYLES[kind] ?? "yellow" },
    since === undefined ? "" : age(since),
    title,
  ]);
  const heads = table(rows, outputWidth());
  const lines = items.flatMap((item, index) => {
    // A summary or a message is only there to be recognised; a question or a reason is needed whole.
    const isQuote = item.kind === "approval" || item.kind === "undelivered";
    const text = isQuote ? truncate(oneLine(item.text), MAX_QUOTE) : item.text;
    return [
      "",
      heads[index] ?? "",
      ...caveatLines(item),
      ...(text === "" ? [] : paragraph(text, { indent: 2 })),
      ...answerLines(item),
    ];
  });
  const more = hidden.size === 0 ? [] : ["", `${hidden.size} more tickets are held; \`crew status --all\` lists them.`];
  return [...lines.slice(1), ...more];
}
