import hljs from "highlight.js/lib/common";

export interface Token {
  /** Class names: highlight.js's own, or `masked`. */
  kind?: string;
  text: string;
}

/** Some grammars take more than linear time over a line. */
const MAX_LINE = 1000;
const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#x27": "'" };
/** File endings that the common grammars lack, under the nearest one. */
const NEAREST = {
  java: ["scala", "dart"],
  xml: ["vue", "svelte"],
  ruby: ["ex", "exs", "tf"],
  bash: ["dockerfile"],
  sql: ["hs"],
};
for (const [languageName, endings] of Object.entries(NEAREST)) hljs.registerAliases(endings, { languageName });

/** A diff shows lines out of their context, so each is read alone. The tokens' texts always join up to the line. */
export function highlight(line: string, path: string): Token[] {
  const language = path.split(/[./]/).at(-1) ?? "";
  if (!hljs.getLanguage(language) || line.length > MAX_LINE) return [{ text: line }];
  // The middle of a block comment has no opening of its own.
  if (/^\s+\*([\s/]|$)/.test(line) && language !== "md") return [{ kind: "hljs-comment", text: line }];
  // The page allows no HTML from a string, so the library's spans are read back as tokens.
  const { value } = hljs.highlight(line, { language, ignoreIllegals: true });
  const open: string[] = [];
  return [...value.matchAll(/<span class="([^"]*)">|<\/span>|([^<]+)/g)].flatMap(([, kind, text]) => {
    if (text !== undefined)
      return { kind: open.at(-1), text: text.replace(/&(#?\w+);/g, (all, name) => ENTITIES[name] ?? all) };
    if (kind === undefined) open.pop();
    else open.push(kind);
    return [];
  });
}

/** As `highlight`, with each of `marks` as a token of its own. */
export function highlightMasked(line: string, path: string, marks: readonly string[]): Token[] {
  if (!marks.some((mark) => line.includes(mark))) return highlight(line, path);
  return line
    .split(/(⟦[^⟦⟧]*⟧)/)
    .flatMap((text): Token[] => (marks.includes(text) ? [{ kind: "masked", text }] : highlight(text, path)));
}
