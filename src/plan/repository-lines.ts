import { asTyped, type MentionFinder, trimPunctuation, WORD } from "./repository-mentions.ts";

/** What a line or a label gives as the repository. */
export interface Statement {
  written: string;
  /** Empty when it is not a known one. */
  repositories: string[];
}

const MAX_VALUE_LENGTH = 1000;
const NAME = "repo(?:sitory)?";
const COLON = "[*_`]{0,3}[ \\t]{0,3}[:：](?!:)(?:[*_`]{1,3}(?=\\s|$))?";

/** `name:` after any quote, list, checkbox, heading or table mark. Text indented with none of those is code. */
export function keyedLine(name: string): RegExp {
  return new RegExp(
    `^(?: {0,3}|\\s{0,16}(?:(?:[>|•+*-]|#{1,6}|\\d{1,3}[.)]|\\[[ x]\\])\\s{0,4}){1,4})[*_\`]{0,3}${name}${COLON}`,
    "i",
  );
}

const LINE = keyedLine(NAME);
const WITHIN_LINE = new RegExp(`(?:^|[.,;|·—-] |[([])[*_\`]{0,3}${NAME}${COLON}`, "i");
const LINK = /\[([^[\]]*)\]\(<?([^()<>\s]*)>?\)/g;
const LIST_SEPARATOR = /[,;&]|\s(?:and|or|\+|\/)\s|(?<=\/[\w.-]+) (?=[\w.-]+\/)/i;
const LABEL = /^repo(?:sitory)? ?[:/](.*)$/;

/** Reads a value that should be a repository's name. A remark may follow it, and a list gives several. */
export function readStatement(value: string, find: MentionFinder): Statement {
  const text = asTyped(value.slice(0, MAX_VALUE_LENGTH))
    .replace(LINK, (_, label: string, url: string) =>
      /git/.test(url) || find(url).length > 0 ? `${url}, ${label}` : label,
    )
    .replace(/[*`"“”<>]/g, "")
    .trim();
  const [first = [], ...others] = text.split(LIST_SEPARATOR).map((item) => {
    const name = item.trim().replace(/^the /i, "");
    const [match] = name.matchAll(WORD);
    if (match === undefined) return [];
    // In "API docs site" the first word is no name.
    const rest = name.slice(match.index + match[0].length);
    const goesOn = !/[.:]$/.test(match[0]) && /^\s+(?!(?:repo|repository|only|please)\b)[\p{L}\p{N}]/iu.test(rest);
    return find(match[0]).flatMap(({ repository, form }) => (goesOn && form === "bare" ? [] : repository));
  });
  return { written: text, repositories: first.length === 0 ? [] : [...first, ...others.flat()] };
}

/** The `Repository:` and `Repo:` lines. In a title or within a line those words count only before a known name. */
export function lineStatements(title: string, lines: string[], find: MentionFinder): Statement[] {
  const filled = lines.filter((line) => line.trim() !== "");
  return [title, ...filled].flatMap((line, index) => {
    const opening = index > 0 ? LINE.exec(line) : null;
    const key = opening ?? WITHIN_LINE.exec(line);
    if (key === null) return [];
    const value = line.slice(key.index + key[0].length);
    const isBlank = !/[\p{L}\p{N}]/u.test(value);
    // A template puts the answer under the key, or has been left empty.
    const below = (filled[index] ?? "").replace(/^\s*[*+-] /, "").trim();
    const statement = readStatement(isBlank && opening ? below : value, find);
    const mustBeName =
      opening && (!isBlank || (/^\S+$/.test(below) && !below.includes(":") && trimPunctuation(below) !== ""));
    return mustBeName || statement.repositories.length > 0 ? statement : [];
  });
}

export function labelStatements(labels: readonly string[], find: MentionFinder): Statement[] {
  return labels.flatMap((label) => {
    const value = LABEL.exec(label)?.[1];
    return value === undefined ? [] : readStatement(value, find);
  });
}
