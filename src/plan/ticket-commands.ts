import type { TicketCommand, TicketMessage } from "../domain/tracker.ts";

/** An approval that says more than this, such as "but rename it first", is a message. */
const COURTESY =
  /^(?:[^\p{L}\p{N}?]|please|thanks?(?: you)?|lgtm|looks (?:good|great)(?: to me)?|ship it|it|this|now)*$/iu;
const MAX_COURTESY = 80;

function isCourtesy(words: string): boolean {
  return words.length <= MAX_COURTESY && COURTESY.test(words);
}

/** Undefined for a message to the agent, such as "pause the animation when the tab is hidden". */
export function commandIn({ text, mayCommand }: TicketMessage): TicketCommand | undefined {
  const found = /^(?:please )?(approved?|pause|resume|retry|reject(?:ed)?)(?![\w'’-])( (?:--)?anyway\b)?/i.exec(text);
  if (!mayCommand || found === null) return undefined;
  const word = found[1]?.toLowerCase() ?? "";
  const rest = text.slice(found[0].length);
  const remark = rest.replace(/^[\s,.:;!]*(?:[—–-] )?/, "");
  if (word.startsWith("reject")) return { action: "reject", text: remark };
  const isBare = isCourtesy(rest);
  if (word.startsWith("approve")) return isBare ? { action: found[2] ? "overrule" : "approve", text: "" } : undefined;
  if (!isBare && !/^ ?([\r\n,.:;!]|[—–-] )/.test(rest)) return undefined;
  return { action: word === "pause" ? "pause" : "resume", text: isBare ? "" : remark };
}
