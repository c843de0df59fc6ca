import { CrewError } from "../../domain/errors.ts";
import type { Objection } from "../../domain/round.ts";
import { groupBy } from "../../os/group.ts";
import { spellHidden } from "../../os/hidden-characters.ts";
import { digestOf, type Finder, replaceMatches } from "../../os/secret-search.ts";
import { findTokens } from "../../os/token-forms.ts";
import { type Entry, listOutgoing, type Range } from "./commits.ts";
import { type Content, scanBlobs } from "./contents.ts";
import type { CopiedFile } from "./copies.ts";
import { type Clone, gitLines } from "./git-stream.ts";
import { alreadyPublished } from "./known.ts";
import { readObjects } from "./objects.ts";
import { type Hits, scanner, scanText } from "./scan.ts";

const MAX_OBJECTIONS = 30;
const MAX_PLACE_LENGTH = 300;
const MEGABYTE = 1024 * 1024;

export interface Sought {
  /** Finds the values that crew handed over. */
  find: Finder;
  files: readonly CopiedFile[];
  maximumMegabytes: number;
}

interface Place {
  commit: string;
  place: string;
}

interface Suspect extends Place {
  hits: Hits;
}

/** `identity` tells it from another of its kind in that place. It is digested, so it must not be guessable. */
function objection(kind: Objection["kind"], { commit, place }: Place, what: string, identity = ""): Objection {
  return {
    kind,
    id: digestOf(JSON.stringify([place, kind === "large" || what, identity])).slice(0, 16),
    commit,
    place,
    what,
  };
}

async function suspectsInCommits(clone: Clone, commits: string[], find: Finder): Promise<Suspect[]> {
  const suspects: Suspect[] = [];
  await readObjects(clone, commits, (commit) =>
    scanner(find, (hits, start) => {
      const [header = ""] = start.toString().split("\n\n", 1);
      for (const [text, hit] of hits) {
        const place = header.includes(text) ? "the commit's author or committer" : "the commit message";
        suspects.push({ commit, place, hits: new Map([[text, hit]]) });
      }
    }),
  );
  return suspects;
}

/** What a file had before a commit changed it is either published or found in an earlier commit. */
async function suspectsInFiles(
  clone: Clone,
  entries: Entry[],
  contents: Map<string, Content>,
  find: Finder,
): Promise<Suspect[]> {
  const holders = entries.filter(({ blob = "" }) => contents.get(blob)?.hits.size);
  const unread = holders.flatMap(({ earlier }) => earlier).filter((blob) => !contents.has(blob));
  const older = await scanBlobs(clone, unread, find);
  return holders.map(({ commit, path, blob = "", earlier }) => {
    const had = (text: string): boolean => earlier.some((id) => (contents.get(id) ?? older.get(id))?.hits.has(text));
    return { commit, place: path, hits: new Map([...(contents.get(blob)?.hits ?? [])].filter(([text]) => !had(text))) };
  });
}

function secretObjections(suspect: Suspect, known: Set<string>): Objection[] {
  const hits = [...suspect.hits].filter(([text]) => !known.has(text));
  return [...groupBy(hits, ([, { what }]) => what)].map(([what, alike]) => {
    // A weak password could be guessed from its digest, so its name alone stands for it.
    const texts = alike.flatMap(([text, { handed }]) => (handed ? [] : text));
    return objection("secret", suspect, what, texts.sort().join());
  });
}

function fileObjections(entries: Entry[], contents: Map<string, Content>, sought: Sought): Objection[] {
  const copiedPaths = new Set(sought.files.map(({ path }) => path));
  const copiedContents = new Map(sought.files.flatMap(({ path, identity }) => (identity ? [[identity, path]] : [])));
  return entries.flatMap(({ commit, path, added, blob = "" }) => {
    const { size = 0, identities = [], sealed } = contents.get(blob) ?? {};
    const source =
      added && copiedPaths.has(path) ? path : identities.map((each) => copiedContents.get(each)).find(Boolean);
    const where = { commit, place: path };
    const over = `${Math.ceil((size / MEGABYTE) * 10) / 10} MB, over the limit of ${sought.maximumMegabytes} MB`;
    return [
      ...(source === undefined
        ? []
        : [objection("secret", where, `the content of ${source}, which was copied from the clone`)]),
      ...(sealed ? [objection("secret", where, `${sealed}, which cannot be searched for secrets`, blob)] : []),
      ...(size > sought.maximumMegabytes * MEGABYTE ? [objection("large", where, over, blob)] : []),
    ];
  });
}

/** Without LFS attributes, a file that looks like a pointer is only a file, and nothing is uploaded for it. */
async function requireLfsContents(clone: Clone, entries: Entry[], contents: Map<string, Content>): Promise<void> {
  for (const { commit, path } of entries.filter(({ blob = "" }) => contents.get(blob)?.missing)) {
    const attributes = ["grep", "-l", "filter=lfs", commit, "--", ":(glob)**/.gitattributes"];
    if ((await gitLines(clone, attributes, { allowed: 1 })).length === 0) continue;
    throw new CrewError(`the LFS content of ${spellHidden(path)} is not in ${clone.path}`, {
      remedy: `Add the file again in the worktree, or run \`git lfs fetch\` for ${commit.slice(0, 7)} in the clone.`,
    });
  }
}

/** The last stands for all the rest, so that overruling those that are shown lets nothing else through unsaid. */
function capped(objections: Objection[]): Objection[] {
  const [shown, rest] = [objections.slice(0, MAX_OBJECTIONS - 1), objections.slice(MAX_OBJECTIONS - 1)];
  if (rest[0] === undefined || rest.length === 1) return objections;
  const kind = rest.some((each) => each.kind === "secret") ? "secret" : "large";
  const ids = rest.map(({ id }) => id).sort();
  const where = { commit: rest[0].commit, place: "other places" };
  return [...shown, objection(kind, where, `${rest.length} more secrets or large files`, ids.join())];
}

/** All that a push of the range would publish and must not. It throws if anything could not be read. */
export async function searchOutgoing(clone: Clone, range: Range, sought: Sought): Promise<Objection[]> {
  const { find } = sought;
  const { commits, entries } = await listOutgoing(clone, range);
  const blobs = entries.flatMap(({ blob }) => blob ?? []);
  const contents = await scanBlobs(clone, blobs, find);
  await requireLfsContents(clone, entries, contents);
  const suspects = [
    ...(await suspectsInFiles(clone, entries, contents, find)),
    ...(await suspectsInCommits(clone, commits, find)),
    ...entries
      .filter(({ added }) => added)
      .map(({ commit, path }) => ({ commit, place: `the name of ${path}`, hits: scanText(path, find) })),
  ].filter(({ hits }) => hits.size > 0);
  const texts = suspects.flatMap(({ hits }) => [...hits.keys()]);
  const known = await alreadyPublished(clone, range.published, texts);

  const age = new Map(commits.map((commit, index) => [commit, index]));
  const all = [
    ...fileObjections(entries, contents, sought),
    ...suspects.flatMap((each) => secretObjections(each, known)),
  ];
  all.sort((one, other) => (age.get(one.commit) ?? 0) - (age.get(other.commit) ?? 0));
  const oldest = [...groupBy(all, ({ id }) => id).values()].map(([first]) => first);
  const worded = (text: string): string =>
    spellHidden(replaceMatches(text, [...find(text), ...findTokens(text)], () => "[redacted]"))
      .replace(/[\n\t]/g, " ")
      .slice(0, MAX_PLACE_LENGTH);
  return capped(oldest).map((each) => ({ ...each, place: worded(each.place), what: worded(each.what) }));
}
