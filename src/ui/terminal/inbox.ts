import type { InboxItem, InboxKind } from "../../app/inbox.ts";
import { oneLine } from "../../os/text.ts";
import { age } from "../../text/units.ts";
import { caveatLines } from "./board.ts";
import { type Style, styled } from "./style.ts";
import { table, truncate } from "./table.ts";
import { type Phrase, workPhrases } from "./work-facts.ts";
import { outputWidth, paragraph } from "./wrap.ts";

const MAX_HELD = 10;
const MAX_QUOTE = 220;
const KIND_STYLES: Partial<Record<InboxKind, Style>> = {
  failed: "red",
  damaged: "red",
  paused: "magenta",
  review: "green",
};

/** As many phrases on a line as fit. None is split, so that a command can be copied. */
function flow(phrases: readonly Phrase[], gap: string): string[] {
  const lines: string[] = [];
  let used = Number.POSITIVE_INFINITY;
  for (const [words, style] of phrases) {
    const text = oneLine(words);
    const fits = lines.length > 0 && used + gap.length + text.length <= outputWidth();
    lines.push((fits ? lines.pop() + styled("dim", gap) : "  ") + styled(style, text));
    used = (fits ? used + gap.length : 2) + text.length;
  }
  return lines;
}

function answerLines({ kind, url, commands }: InboxItem): string[] {
  const edit = kind === "held" && url ? [`  ${styled("dim", "edit")} ${oneLine(url)}`] : [];
  return [
    ...edit,
    ...flow(
      commands.map((command) => [`$ ${command}`, "cyan"]),
      "   ",
    ),
  ];
}

function isClean({ kind, work, caveats = [] }: InboxItem): boolean {
  if (kind !== "approval" || work?.gates !== "passed" || caveats.length > 0) return false;
  const mergesCleanly = work.moreOverlaps === 0 && work.overlaps.every(({ conflict }) => conflict === false);
  return mergesCleanly && (work.ci === undefined || work.ci === "green" || work.ci === "none");
}

function approveAllLines(items: readonly InboxItem[]): string[] {
  const tickets = items.filter(isClean).map(({ ticket }) => ticket);
  if (tickets.length < 2) return [];
  tickets.sort(new Intl.Collator("en", { numeric: true }).compare);
  const words = `${tickets.length} have passed their gates, with no caveat and no conflict:`;
  return ["", ...paragraph(words), ...flow([[`$ crew approve ${tickets.join(" ")}`, "cyan"]], "")];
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
    const text = isQuote ? truncate(oneLine(item.text), Math.min(MAX_QUOTE, outputWidth() - 2)) : item.text;
    return [
      "",
      heads[index] ?? "",
      ...(item.work ? flow(workPhrases(item.work), " · ") : []),
      ...caveatLines(item),
      ...(text === "" ? [] : paragraph(text, { indent: 2 })),
      ...answerLines(item),
    ];
  });
  const more = hidden.size === 0 ? [] : ["", `${hidden.size} more tickets are held; \`crew status --all\` lists them.`];
  return [...lines.slice(1), ...more, ...approveAllLines(items)];
}
