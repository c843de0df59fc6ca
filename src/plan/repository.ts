/** A name as the description gives it. */
interface Mention {
  name: string;
  owner?: string;
  /** For a URL, whether it is a git host's, where the words can only mean a repository. */
  hosted?: boolean | undefined;
}

const WORD = /[\p{L}\p{N}_./:@~+%-]+/gu;
const ESCAPE = /\\([!-/:-@[-`{-~])/g;
// Linear turns whatever resembles a domain, such as `shop.js`, into a link to itself.
const SELF_LINK = /\[([^[\]\s]{1,200})\]\(<?(?:https?:\/\/|mailto:)\1\/?>?\)/g;
const ADDRESS = /^(?:[^@/]*@([^/:]+):|(?:www\.)?([^/]+\.(?:com|org|net|io|dev))\/)(.*)$/;
const GIT_HOST = /git|bitbucket|codeberg/;
const SOURCE_FOLDERS = new Set(["src", "lib", "app", "apps", "packages", "test", "tests", "docs", "and", "."]);

function trimPunctuation(text: string): string {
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

function mentionsInPath(path: string, hosted?: boolean): Mention[] {
  const [owner = "", name = ""] = path.split("/").filter(Boolean);
  return spellings(name.split("@")[0] ?? "").map((each) => ({ owner: trimPunctuation(owner), name: each, hosted }));
}

function mentionsInWord(word: string): Mention[] {
  const scheme = word.indexOf("://");
  if (scheme >= 0) {
    const [host = "", ...path] = word.slice(scheme + 3).split("/");
    return mentionsInPath(path.join("/"), GIT_HOST.test(host) || word.includes(".git"));
  }
  const address = ADDRESS.exec(word);
  if (address) return mentionsInPath(address[3] ?? "", address[1] !== undefined || GIT_HOST.test(address[2] ?? ""));
  return word.split(/:|\.\.\./).flatMap((part): Mention[] => {
    const segments = part.split("/").filter(Boolean);
    if (segments.length < 2) return spellings(segments[0] ?? "").flatMap((name) => (part[0] === "/" ? [] : { name }));
    // The path of a clone ends with its name.
    return mentionsInPath(/^~?\//.test(part) ? segments.slice(-2).join("/") : part);
  });
}

/** The known repository that a ticket's description names, or why the ticket is held. Never guesses. */
export function matchRepository(
  description: string,
  known: readonly string[],
): { repository: string } | { held: string } {
  const entries = new Map(known.map((entry) => [entry.toLowerCase(), entry]));
  const byName = new Map<string, string[]>();
  for (const [key, entry] of entries) {
    const name = key.slice(key.lastIndexOf("/") + 1);
    const namesakes = byName.get(name) ?? [];
    namesakes.push(entry);
    byName.set(name, namesakes);
  }

  const full = new Set<string>();
  const bare = new Set<string>();
  const text = description.toLowerCase().replace(ESCAPE, "$1").replace(SELF_LINK, "$1");
  for (const { owner, name, hosted } of [...new Set(text.match(WORD))].flatMap(mentionsInWord)) {
    const exact = owner === undefined ? undefined : entries.get(`${owner}/${name}`);
    const ownerless = entries.get(name);
    if (exact !== undefined) full.add(exact);
    else if (owner === undefined)
      for (const entry of ownerless ? [ownerless] : (byName.get(name) ?? [])) bare.add(entry);
    // Outside a URL, `x/shop` may as well be a folder, so it counts for no more than the word.
    else if (ownerless !== undefined && hosted !== false && !SOURCE_FOLDERS.has(owner))
      (hosted ? full : bare).add(ownerless);
  }

  const [repository, ...rivals] = [...(full.size > 0 ? full : bare)].sort();
  if (repository === undefined) {
    return {
      held: `The description names no known repository. Name one of ${listed(known)}, or add it to workspace.knownRepositories.`,
    };
  }
  if (rivals.length === 0) return { repository };
  const remedy = full.size > 0 ? "Keep the full name or URL of only one" : "Give the full name or URL of the right one";
  return { held: `The description names more than one repository: ${listed([repository, ...rivals])}. ${remedy}.` };
}

function listed(names: readonly string[]): string {
  const shown = names.slice(0, 10).join(", ");
  return names.length > 10 ? `${shown} and ${names.length - 10} more` : shown;
}
