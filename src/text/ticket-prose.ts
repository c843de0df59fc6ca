// An agent's or a tool's words, made fit to post on a ticket. Every pass renders comments, so no parser is loaded.
import { fenced } from "./fence.ts";

/** Has no width, and no tracker reads across it. */
const BREAK = "\u200b";
const OPENING_FENCE = /^([ \t]*)(`{3,}(?!.*`)|~{3,})/;
/** An escape, a span of code, or a character that could begin something else. */
const TOKEN = /\\[!-~]|`[^`]{1,500}`(?!`)|[`<]|~(?=~~)/g;

function proseLine(line: string): string {
  return line
    .replace(TOKEN, (token) =>
      token.length === 1 ? `\\${token}` : token.replace(/(?<=^`.*)<(?=img\b)/gi, `<${BREAK}`),
    )
    .replace(/!(?=\[)|(?<![\w/`])@(?=\w)|linear\.app\/[^\s/]{1,100}\/(?=profiles)/gi, `$&${BREAK}`);
}

/** It reads as Markdown, but mentions nobody, loads no image and leaves no code block open. */
export function asProse(text: string): string {
  const lines: string[] = [];
  let block: { indent: string; mark: string; code: string[] } | undefined;
  const close = (code: string[]): unknown => lines.push(fenced(code.join("\n"), Number.POSITIVE_INFINITY));
  for (const line of text.trim().split(/\r\n|\r|\n/)) {
    const [, indent = "", mark] = OPENING_FENCE.exec(line.slice(0, 200)) ?? [];
    if (block === undefined) {
      if (mark === undefined) lines.push(proseLine(line));
      else block = { indent, mark, code: [] };
    } else if (mark?.startsWith(block.mark)) {
      close(block.code);
      block = undefined;
    } else block.code.push(line.startsWith(block.indent) ? line.slice(block.indent.length) : line);
  }
  if (block) close(block.code);
  return lines.join("\n");
}

/** One of crew's reasons, which are written to follow a colon, as a sentence of its own. */
export function asSentence(words: string): string {
  const text = words
    .trim()
    .replace(/^(the|its?|an?|this|no|you|has|now|could|paused|sent|ready|pushed)\b/, capitalised);
  return text === "" || /([.!?]|\/\/\S+)$/.test(text)
    ? asProse(text)
    : asProse(`${text}${/```$/.test(text) ? "" : "."}`);
}

function capitalised(word: string): string {
  return word.charAt(0).toUpperCase() + word.slice(1);
}
