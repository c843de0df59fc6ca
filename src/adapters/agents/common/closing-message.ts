import type { Activity } from "../../../domain/agent.ts";
import { REPLY_LINE, splitDescription } from "../../../domain/description.ts";
import { findAnswerMark, markedQuestion, withoutCodeBlocks } from "../../../domain/question.ts";
import { inert } from "../../../os/text.ts";

const MAX_MESSAGE = 8000;

const BLOCKED =
  /\b(before I (can )?(proceed|continue|start|begin|go|implement|make|change)|(can ?not|can't|unable to) (proceed|continue)|I('m| am) blocked|I('ll| will)? need (you to|your|to know|more (info|detail|context)|clarification)|(waiting for|awaiting) your|please (confirm|clarify|advise|choose|specify|provide|tell me)|(tell me|let me know) (which|what|whether|where|how you))/i;
const COURTESY =
  /\b(anything else|(any|other) (questions|feedback|thoughts)|let me know if|if you('d| would)? (like|want|prefer|need)|(does|how does) (that|this) (look|sound|help)|what('s| is) next)\b/i;
const OFFER = /\b(want me to|like me to|shall I|should I|(would|do) you (like|want))\b/i;
const EXTRA = /\b(also|too|as well|next|follow-up|while I'm|push|pull request|PR)\b/i;
const GO_AHEAD = /\b(proceed|go ahead|which)\b/i;
const DONE =
  /\b(done|completed?|committed|implemented|fixed|added|updated|created|removed|renamed|refactored|finished|pass(es|ed|ing)?)\b/i;
const NOT_DONE = /(\bnot|n't|\bnothing|\bno changes|\bbe)\s+(\w+\s+){0,2}\w+/gi;
const LIST_ITEM = /^\s*([-*•]|\d+[.)]|\(?[a-z]\))\s/i;

export function clip(message: string): string {
  const shown = inert(message).trim();
  return shown.length > MAX_MESSAGE ? `${shown.slice(0, MAX_MESSAGE)}…` : shown;
}

/** The last paragraph, with the one that leads into it when it is a list or a short sign-off. */
function ending(prose: string): string {
  const paragraphs = prose.trim().split(/\n\s*\n/);
  let start = paragraphs.length - 1;
  if (start > 0 && /^(let me know|once |I('ll| will|'d) |thanks)/i.test(paragraphs[start] ?? "")) start -= 1;
  while (start > 0 && LIST_ITEM.test(paragraphs[start] ?? "")) start -= 1;
  return paragraphs.slice(start).join("\n");
}

function needsAnswer(prose: string): boolean {
  const workDone = DONE.test(prose.replace(/[^.!?\n]{0,400}\?/g, "").replace(NOT_DONE, ""));
  const sentences = ending(prose).split(/(?<=[.!?？][*_]{0,2})\s+|\n/);
  return sentences.some((sentence, index) => {
    if (COURTESY.test(sentence)) return false;
    if (BLOCKED.test(sentence)) return true;
    if (sentence.startsWith("#") || !/[?？][*_)]*$/.test(sentence)) return false;
    // "Why did it fail? The cache was stale." answers itself.
    if (workDone && index < sentences.length - 1 && !/\b(I|you|we|which|should)\b/i.test(sentence)) return false;
    if (!workDone || !OFFER.test(sentence)) return true;
    return GO_AHEAD.test(sentence) || (/\bor\b/.test(sentence) && !EXTRA.test(sentence));
  });
}

/** Whether the message that ended a turn waits for an answer. An offer of more after finished work does not. */
export function readClosingMessage(message: string): Activity {
  // A template's checklist is often a list of questions.
  const tail = splitDescription(inert(message)).rest.slice(-MAX_MESSAGE);
  const question = markedQuestion(tail);
  if (question !== undefined) return { kind: "asking", question: clip(question), dialog: false };
  // Findings may be long, and may end by asking what to do about them.
  if (findAnswerMark(message, "first")) return { kind: "finished", summary: inert(message).trim() };
  // What a reply asks, it asks of the reviewer.
  if (REPLY_LINE.test(tail)) return { kind: "finished", summary: clip(message) };
  const prose = withoutCodeBlocks(tail)
    .replace(/`[^`\n]*`|"[^"\n]*"|^>.*$/gm, "…")
    .replaceAll("’", "'");
  return needsAnswer(prose)
    ? { kind: "asking", question: clip(tail), dialog: false }
    : { kind: "finished", summary: clip(message) };
}
