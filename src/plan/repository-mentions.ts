/** A known repository that a word could mean. */
export interface Mention {
  repository: string;
  /** `full` is a full name or the repository's URL. `inside` is a link to a pull request, file or the like. */
  form: "full" | "inside" | "bare";
}

/** Gives the mentions in one match of `WORD`. */
export type MentionFinder = (word: string) => Mention[];

interface Name {
  name: string;
  owner?: string;
  /** For a URL, whether it is a git host's, where the words can only mean a repository. */
  hosted?: boolean | undefined;
  inside?: boolean;
}

export const WORD = /[\p{L}\p{M}\p{N}_./:@~+%-]+(?:[#!]\d+)?/gu;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
// Linear turns whatever resembles a domain, such as `shop.js`, into a link to itself.
const SELF_LINK = /\[([^[\]\s]{1,200})\]\(<?(?:https?:\/\/|mailto:)\1\/?>?\)/g;
const ADDRESS = /^(?:[^@/]*@([^/:]+):|(?:www\.)?([^/]+\.(?:com|org|net|io|dev))\/)(.*)$/;
const GIT_HOST = /git|bitbucket|codeberg/;
const SOURCE_FOLDERS = new Set(["src", "lib", "app", "apps", "packages", "test", "tests", "docs", "and", "."]);

/** The text without the escapes, links and special spaces that editors add. */
export function asTyped(text: string): string {
  return text
    .replace(ESCAPE, "$1")
    .replace(SELF_LINK, "$1")
    .replace(/(?! )\p{Zs}/gu, " ");
}

export function trimPunctuation(text: string): string {
  let start = 0;
  let end = text.length;
  while (start < end && "_~@+".includes(text.charAt(start))) start += 1;
  while (end > start && "._~-/:+".includes(text.charAt(end - 1))) end -= 1;
  return text.slice(start, end);
}

/** The text as it stands, since a name may itself end in punctuation, and without what a sentence put around it. */
function spellings(text: string): string[] {
  return [text, trimPunctuation(text).replace(/\.git$/, "")];
}

function namesInPath(path: string, hosted?: boolean): Name[] {
  const [owner = "", last = "", ...deeper] = path.split("/").filter(Boolean);
  const [name = "", revision] = last.split(/[@#!]/);
  const inside = revision !== undefined || (hosted !== undefined && deeper.some(trimPunctuation));
  return spellings(name).map((each) => ({ owner: trimPunctuation(owner), name: each, hosted, inside }));
}

function namesInWord(word: string): Name[] {
  const scheme = word.indexOf("://");
  if (scheme >= 0) {
    const [host = "", ...path] = word.slice(scheme + 3).split("/");
    return namesInPath(path.join("/"), GIT_HOST.test(host) || word.includes(".git"));
  }
  const address = ADDRESS.exec(word);
  if (address) return namesInPath(address[3] ?? "", address[1] !== undefined || GIT_HOST.test(address[2] ?? ""));
  return word.split(/:|\.\.\./).flatMap((part): Name[] => {
    const segments = part.split("/").filter(Boolean);
    // The path of a clone ends with its name.
    if (segments.length > 1) return namesInPath(/^~?\//.test(part) ? segments.slice(-2).join("/") : part);
    const [name = "", number] = (segments[0] ?? "").split(/[#!]/);
    return part[0] === "/" ? [] : spellings(name).map((each) => ({ name: each, inside: number !== undefined }));
  });
}

export function mentionFinder(known: readonly string[]): MentionFinder {
  const entries = new Map(known.map((entry) => [entry.toLowerCase(), entry]));
  const byName = new Map<string, string[]>();
  for (const [key, entry] of entries) {
    const name = key.slice(key.lastIndexOf("/") + 1);
    byName.set(name, [...(byName.get(name) ?? []), entry]);
  }

  function mentionsOf({ owner, name, hosted, inside }: Name): Mention[] {
    const mention = (repository: string, form: Mention["form"]): Mention => ({
      repository,
      form: inside ? "inside" : form,
    });
    const ownerless = entries.get(name);
    if (owner === undefined)
      return (ownerless ? [ownerless] : (byName.get(name) ?? [])).map((each) => mention(each, "bare"));
    const exact = entries.get(`${owner}/${name}`);
    if (exact !== undefined) return [mention(exact, "full")];
    if (ownerless === undefined || hosted === false || SOURCE_FOLDERS.has(owner)) return [];
    // Outside a URL, `x/shop` may as well be a folder, so it counts for no more than the word.
    return [mention(ownerless, hosted ? "full" : "bare")];
  }

  const found = new Map<string, Mention[]>();
  return (word) => {
    const mentions = found.get(word) ?? namesInWord(word.toLowerCase()).flatMap(mentionsOf);
    found.set(word, mentions);
    return mentions;
  };
}
