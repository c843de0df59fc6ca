// An agent's Markdown, made fit to post under the user's name.
import type { Nodes } from "mdast";
import { fromMarkdown } from "mdast-util-from-markdown";
import { fenced } from "../text/fence.ts";
import type { Postable } from "../text/pull-request.ts";

/** A space of no width, which a reader does not see and a forge does not read across. */
const BREAK = "&#8203;";
const BREAK_IN_CODE = "\u2060";
const MAX_PASSES = 6;
/** The first letter of a word that closes the issue, or the ticket, that is named after it. */
const CLOSING =
  /(?<![a-z\d])(?=(?:clos(?:e[sd]?|ing)|fix(?:e[sd]|ing)?|resolv(?:e[sd]?|ing)|complet(?:e[sd]?|ing))(?:[^a-z\d]|<\/?\w+>|issues?\b){1,20}?(?:#\d|[\w.-]{1,100}\/[\w.-]{1,100}#\d|[a-z]\w{0,20}-\d|https?:|[^\n[\]]{0,100}\][([]))[a-z]/gi;
const WEB_ADDRESS_OR_AT =
  /(?<=^|[\s(<])https?:\/\/[a-z\d-]+(?:\.[a-z\d-]+)+\/[\w./@%-]*|(?<![a-z\d])@(?!\s|$|&#8203;)/gi;
const ENTITY = /&(?!(?:amp|lt|gt|quot|nbsp|#8203);)(?=#?\w+;)/g;
const TAG = /<(?!\/?(?:details|summary|kbd|code)>|br ?\/?>|https?:\/\/[^\s<>]*>)(?=[a-z/!?])/gi;

function nodesOf(text: string): Nodes[] {
  const all: Nodes[] = [];
  for (const pending: Nodes[] = [fromMarkdown(text)]; pending.length > 0; ) {
    const node = pending.pop() as Nodes;
    all.push(node);
    if ("children" in node) pending.push(...node.children.toReversed());
  }
  return all;
}

function harmlessProse(prose: string): string {
  return (
    prose
      .replace(/<!--(?:(?!<!--)[\s\S])*?-->/g, "")
      .replace(ENTITY, "&amp;")
      .replace(TAG, "&lt;")
      // An image would be fetched as soon as anyone looks, so it becomes a link.
      .replace(/(?<!!)!+\[(?!!)/g, "[")
      // What is indented under a footnote is prose to GitHub, and code to this parser.
      .replace(/\[\^/g, `[${BREAK}^`)
      .replace(WEB_ADDRESS_OR_AT, (found) => (found === "@" ? `@${BREAK}` : found))
      .replace(CLOSING, `$&${BREAK}`)
  );
}

function onePass(text: string): string {
  let [result, at] = ["", 0];
  for (const { type, position } of nodesOf(text)) {
    const [start, end] = [position?.start.offset ?? 0, position?.end.offset ?? 0];
    const source = text.slice(start, end);
    // In a table, a bar or a line's end cuts a span of code in two.
    if (type !== "code" && (type !== "inlineCode" || (/[|\n]/.test(source) && /^[ \t>|:-]*-[ |:-]*$/m.test(text))))
      continue;
    result += harmlessProse(text.slice(at, start)) + source;
    at = end;
  }
  // A squash merge copies the text into a commit's message, where code is no shelter for a keyword.
  return (result + harmlessProse(text.slice(at))).replace(CLOSING, `$&${BREAK_IN_CODE}`);
}

/** A code block or a fold that is left open would swallow whatever follows. */
function closed(text: string): string {
  const probed = `${text}\n\nend`;
  const last = fromMarkdown(probed).children.at(-1);
  const fence =
    last?.type === "code" ? /^ *(`{3,}|~{3,})/.exec(probed.slice(last.position?.start.offset))?.[1] : undefined;
  const tags = nodesOf(text).flatMap((node) => (node.type === "html" && node.value.match(/<\/?details>/gi)) || []);
  const folds = tags.reduce((open, tag) => Math.max(0, open + (tag[1] === "/" ? -1 : 1)), 0);
  return `${text}${fence ? `\n${fence}` : ""}${"\n\n</details>".repeat(folds)}`;
}

/** It renders as Markdown, but mentions nobody, closes nothing, loads nothing and hides nothing that follows it. */
export function harmless(markdown: string, longest: number): string {
  const whole = markdown.replace(/\r\n?/g, "\n").trim();
  let text = whole.length > longest ? `${whole.slice(0, longest).replace(/[\ud800-\udbff]$/, "")}…` : whole;
  // Escaping can change which parts are code, so it is repeated until it changes nothing.
  for (let pass = 0; pass < MAX_PASSES; pass++) {
    const next = onePass(text).replace(/^\s*\n/, "");
    if (next === text) return closed(text).trimEnd();
    text = next;
  }
  return fenced(text, text.length);
}

/** Masks first, since escaping could break a secret up and so hide it from the search. */
export function postable(redact: (text: string) => string): Postable {
  return (markdown, longest) => harmless(redact(markdown), longest);
}
