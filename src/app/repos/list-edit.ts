interface Token {
  text: string;
  start: number;
  end: number;
}

const TOKEN = /\/\/.*|\/\*[\s\S]*?(?:\*\/|$)|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|`(?:[^`\\]|\\[\s\S])*`|[\w$]+|\S/g;
const KEY = /^(["']?)knownRepositories\1$/;

/** Without comments. Rough, which is why the caller loads the result before trusting it. */
function tokensOf(source: string): Token[] {
  return [...source.matchAll(TOKEN)]
    .map(({ 0: text, index }) => ({ text, start: index, end: index + text.length }))
    .filter(({ text }) => !/^\/[/*]/.test(text));
}

/** From `[` to its `]`, if the source has exactly one such list. */
function listTokens(tokens: Token[]): Token[] | undefined {
  const openings = tokens.flatMap(({ text }, at) =>
    KEY.test(text) && /^[:=]$/.test(tokens[at + 1]?.text ?? "") && tokens[at + 2]?.text === "[" ? [at + 2] : [],
  );
  if (openings.length !== 1) return undefined;
  const rest = tokens.slice(openings[0]);
  let depth = 0;
  for (const [at, { text }] of rest.entries()) {
    if (text === "[") depth += 1;
    if (text === "]" && --depth === 0) return rest.slice(0, at + 1);
  }
  return undefined;
}

/** The source with one more entry in `knownRepositories`, in the list's own style. Nothing is taken out. */
export function withRepository(source: string, name: string): string | undefined {
  const list = listTokens(tokensOf(source)) ?? [];
  const [last, closing] = list.slice(-2);
  if (last === undefined || closing === undefined) return undefined;
  const mark = list.find(({ text }) => /^["']/.test(text))?.text[0] ?? '"';
  const entry = `${mark}${name}${mark}`;
  const hasComma = last.text === ",";
  const comma = hasComma || last.text === "[" ? "" : ",";
  const head = source.slice(0, last.end) + comma;
  const gap = source.slice(last.end, closing.start);
  const tail = source.slice(closing.start);
  const [, comments = "", ending, newline = ""] = /^(.*?)((\r?\n)[ \t]*)$/s.exec(gap) ?? [];
  if (ending === undefined) return `${head} ${entry}${gap}${tail}`;
  const indent = /^[ \t]*/.exec(source.slice(source.lastIndexOf("\n", last.start) + 1))?.[0];
  return `${head}${comments}${newline}${indent}${entry}${hasComma ? "," : ""}${ending}${tail}`;
}
