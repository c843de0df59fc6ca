import { type Clone, gitLines, gitRecords } from "./git-stream.ts";

/** The commits that `head` reaches and none of `published` does. */
export interface Range {
  head: string;
  published: readonly string[];
}

/** A file as one commit leaves it. */
export interface Entry {
  commit: string;
  path: string;
  /** No parent has this path. */
  added: boolean;
  /** Undefined for a submodule, and for content that the published commits have too. */
  blob: string | undefined;
  /** What the parents have at this path. */
  earlier: string[];
}

const SUBMODULE = "160000";
const DIFFS = [
  ...["diff-tree", "--stdin", "-r", "-c", "--root", "--raw", "-z", "--no-abbrev", "--no-renames"],
  "--ignore-submodules=none",
];

/** Oldest first. A merge's entries are what differs from every parent, since the rest is found where it came from. */
export async function listOutgoing(clone: Clone, range: Range): Promise<{ commits: string[]; entries: Entry[] }> {
  const revisions = [range.head, ...range.published.map((commit) => `^${commit}`), "--"];
  const [commits, objects] = await Promise.all([
    gitLines(clone, ["rev-list", "--reverse", "--topo-order", ...revisions]),
    gitLines(clone, ["rev-list", "--objects", "--no-object-names", ...revisions]),
  ]);
  const unpublished = new Set(objects);
  const entries: Entry[] = [];
  let commit = "";
  let header: string | undefined;
  const input = commits.map((each) => `${each}\n`).join("");
  for await (const record of gitRecords(clone, DIFFS, { input, separator: "\0" })) {
    if (header === undefined) {
      if (record.startsWith(":")) header = record;
      else commit = record;
      continue;
    }
    // A mode for each parent and the commit, then an id for each, then the status.
    const fields = header.replace(/^:+/, "").split(" ");
    const sides = (fields.length - 1) / 2;
    const isFile = (side: number): boolean => ![SUBMODULE, "000000"].includes(fields[side] ?? "");
    const ids = fields.slice(sides, -1);
    const id = ids.pop() ?? "";
    header = undefined;
    if (fields[sides - 1] === "000000") continue;
    entries.push({
      commit,
      path: record,
      added: /^A+$/.test(fields.at(-1) ?? ""),
      blob: isFile(sides - 1) && unpublished.has(id) ? id : undefined,
      earlier: ids.filter((_, side) => isFile(side)),
    });
  }
  return { commits, entries };
}
