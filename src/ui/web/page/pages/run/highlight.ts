export interface Token {
  kind?: "comment" | "string" | "number" | "keyword" | "call" | "masked";
  text: string;
}

const MAX_LINE = 1000;
const KEYWORDS = `abstract and as async await break case catch class const continue def default defer do done elif else
  end enum except export extends false False fi finally fn for from func function if impl implements import in
  interface lambda let match mut new nil None not null of or package private protected pub public raise return self
  static struct switch then this throw trait true True try type typeof undefined use var void while with yield`;

function grammar(comment: RegExp): RegExp {
  const parts = {
    comment,
    string: /"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|`(?:\\.|[^`\\])*`/,
    number: /\b\d[\w.]*/,
    keyword: new RegExp(`(?<![.\\w])(?:${KEYWORDS.split(/\s+/).join("|")})\\b`),
    call: /\b[a-zA-Z_]\w*(?=\()/,
  };
  const groups = Object.entries(parts).map(([kind, { source }]) => `(?<${kind}>${source})`);
  return new RegExp(groups.join("|"), "g");
}

/** By file name. A diff shows lines out of their context, so each is read alone. */
const GRAMMARS: [RegExp, RegExp][] = [
  [
    /\.([cm]?[jt]sx?|jsonc?|go|rs|java|kt|swift|[ch](pp)?|cc|cs|php|scala|dart|s?css|vue|svelte)$/i,
    grammar(/\/\/.*|\/\*.*?(?:\*\/|$)|^\s*\*(?:[\s/].*|$)/),
  ],
  [/(\.(py|rb|(ba|z)?sh|ya?ml|toml|exs?|tf|pl|r)|Dockerfile|Makefile)$/i, grammar(/(?<!\S)#.*/)],
  [/\.(sql|lua|hs)$/i, grammar(/--.*/)],
];

/** The tokens' texts always join up to the line. */
export function highlight(line: string, path: string): Token[] {
  const pattern = GRAMMARS.find(([name]) => name.test(path))?.[1];
  if (pattern === undefined || line.length > MAX_LINE) return [{ text: line }];
  const tokens: Token[] = [];
  let place = 0;
  for (const { 0: text, index, groups = {} } of line.matchAll(pattern)) {
    const kind = Object.keys(groups).find((name) => groups[name] !== undefined) as Token["kind"];
    tokens.push({ text: line.slice(place, index) }, { kind, text });
    place = index + text.length;
  }
  return [...tokens, { text: line.slice(place) }].filter(({ text }) => text !== "");
}

/** As `highlight`, with each of `marks` as a token of its own. */
export function highlightMasked(line: string, path: string, marks: readonly string[]): Token[] {
  if (!marks.some((mark) => line.includes(mark))) return highlight(line, path);
  return line
    .split(/(⟦[^⟦⟧]*⟧)/)
    .flatMap((text): Token[] => (marks.includes(text) ? [{ kind: "masked", text }] : highlight(text, path)));
}
