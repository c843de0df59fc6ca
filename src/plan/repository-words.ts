import { type MentionFinder, trimPunctuation, WORD } from "./repository-mentions.ts";

const CONTEXT_LENGTH = 40;
const MARKS = /[`*_"'“”‘’[\]]/g;
const AFTER_IN =
  /(?:^|[^\w-])(?<!\b(?:log|logs|logged|sign|signs|signed|built|opt) )(?:in|inside|within)(?:[ \t]+| *\n *)$/i;
const AFTER_REPOSITORY = /\brepo(?:sitory)?[\s:|=]+$/i;
const BEFORE_REPOSITORY = /^ +(?:repo|repository|codebase)s?\b/i;
const AFTER_CONJUNCTION = /^,? +(?:(?:and|or|&) +)?$/i;
/** What follows a name that stands by itself, and is no part of a phrase such as "in web browsers". */
const PHRASE_END = new RegExp(
  `^(?:s\\b| *(?:$|[^\\p{L}\\p{N} ])| +(?:${[
    "the|an?|this|that|these|all|every|each|no|it|its|we|i|you|there|please|only|too|now|first|instead",
    "and|or|but|so|if|when|where|which|because|to|for|with|without|on|at|in|by|from|as|after|before|under|using",
    "is|are|was|has|have|does|should|must|can|needs?|fails",
    "add|fix|make|remove|delete|rename|replace|implement|create|write|bump|upgrade|update|change|move|show|use",
  ].join("|")})\\b)`,
  "iu",
);
const COMMIT_TYPES = /^(?:docs?|tests?|build|ci|chore|fix|feat|perf|style|refactor)$/;

/** Whether a text opens with the name as its tag: `[shop] Pay`, `shop: pay`, or the name in bold or backticks. */
function isTag(name: string, repository: string, before: string, after: string): boolean {
  if (!/^[\s#`*_[]*$/.test(before)) return false;
  if (before.includes("[")) return /^[`*_]*\](?!\()/.test(after);
  // "API: it is slow" and "docs: mend a link" give a subject.
  const spelledSo = repository.split("/").at(-1) === name;
  return spelledSo && (/[`*_]/.test(before) || (after.startsWith(":") && !COMMIT_TYPES.test(name)));
}

/** The repositories whose bare names a text holds, apart by whether the word is clearly meant as a name. */
export function bareWords(prose: string, find: MentionFinder): { clear: string[]; doubtful: string[] } {
  const clear = new Set<string>();
  const doubtful = new Set<string>();
  let lastClearEnd = -CONTEXT_LENGTH;
  for (const { 0: word, index } of prose.matchAll(WORD)) {
    const mentions = find(word).filter(({ form }) => form === "bare");
    if (mentions.length === 0) continue;
    const name = trimPunctuation(word);
    const start = index + word.indexOf(name);
    const end = start + name.length;
    const rawBefore = prose.slice(Math.max(0, start - CONTEXT_LENGTH), start);
    const rawAfter = prose.slice(end, end + CONTEXT_LENGTH);
    const [before, after] = [rawBefore.replace(MARKS, ""), rawAfter.replace(MARKS, "")];
    const standsAlone = PHRASE_END.test(after) || /^[`*"”]/.test(rawAfter) || /[\d_.-]/.test(name);
    const listedAfterOne =
      start - lastClearEnd < CONTEXT_LENGTH &&
      AFTER_CONJUNCTION.test(prose.slice(lastClearEnd, start).replace(MARKS, ""));
    const isName =
      BEFORE_REPOSITORY.test(after) ||
      (standsAlone && (AFTER_IN.test(before) || AFTER_REPOSITORY.test(before) || listedAfterOne)) ||
      // A paragraph of its own.
      (/(?:^|\n\n)[ \n]*$/.test(before) && /^\.?[ \n]*(?:$|\n\n)/.test(after));
    if (isName) lastClearEnd = end;
    for (const { repository } of mentions) {
      const tagged = start < CONTEXT_LENGTH && isTag(name, repository, rawBefore, rawAfter);
      (isName || tagged ? clear : doubtful).add(repository);
    }
  }
  return { clear: [...clear], doubtful: [...doubtful] };
}
