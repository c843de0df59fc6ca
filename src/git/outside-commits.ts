import type { Host } from "../domain/host.ts";
import type { Objection } from "../domain/round.ts";
import type { Worktree } from "../domain/worktree.ts";
import { History } from "./history.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import outsideMoves from "./sh/outside-moves.sh";

const MAX_NAMED = 50;

/** A merge or an empty commit has no patch to be known by, so its signed twin in `range` is known by all else. */
async function withoutTwins(history: History, commits: string[], range: string[]): Promise<string[]> {
  if (commits.length === 0) return [];
  const log = ["log", "--no-show-signature", "--stdin"];
  const twins = new Set(await history.git([...log, "--format=%T %at %ae %s"], range));
  const described = await history.git([...log, "--no-walk=unsorted", "--format=%H %T %at %ae %s"], commits);
  return described.filter((line) => !twins.has(line.replace(/^\w+ /, ""))).map((line) => line.replace(/ .*/s, ""));
}

/**
 * The commits from outside the sandbox that the branch had and has no more, each kept under a ref. One that was only
 * rebased, or that a person took out, is not among them. `broughtIn` came from the remote branch.
 */
export async function droppedCommits(
  host: Host,
  { run, clone, branch }: Worktree,
  known: { hasStore: boolean; bases: readonly string[]; broughtIn: readonly string[] },
): Promise<Objection[]> {
  const history = new History(host, clone);
  const ref = `refs/heads/${branch}`;
  const line = `${outsideMoves.text}outside_moves "$@" | sed 's/^/move /'`;
  const script = gitScript({ ...outsideMoves, text: line }, { clone }, ref, known.hasStore ? "yes" : "");
  const moves = answers(outputOf(await host.exec(script), `Could not read the history of ${branch}`), "move");
  const outside = new Set(known.broughtIn);
  for (const [to = "", from] of moves.reverse().map((move) => move.split(" "))) {
    for (const commit of from ? await history.only(from, [to]) : []) outside.delete(commit);
    for (const commit of await history.only(to, [from, ...known.bases])) outside.add(commit);
  }
  if (outside.size === 0) return [];

  const gone = await history.git(
    ["rev-list", "--topo-order", "--ignore-missing", "--stdin", "--"],
    [...outside, `^${ref}`],
  );
  const dropped = new Map<string, string>();
  const seen = new Set<string>();
  for (const tip of gone.filter((commit) => outside.has(commit))) {
    if (seen.has(tip)) continue;
    for (const commit of await history.only(tip, [ref])) seen.add(commit);
    const unmatched = await history.git(["rev-list", "--cherry-pick", "--right-only", `${ref}...${tip}`, "--"]);
    const lost = await withoutTwins(
      history,
      unmatched.filter((commit) => outside.has(commit)),
      [ref, `^${tip}`],
    );
    const kept = lost.length > 0 ? await history.keep(run, tip) : "";
    for (const commit of lost) dropped.set(commit, kept);
  }
  if (dropped.size === 0) return [];
  const subjects = await history.subjects([...dropped.keys()].slice(0, MAX_NAMED));
  return [...subjects].map(([commit, what]) => ({
    kind: "dropped",
    id: `dropped ${commit}`,
    commit,
    place: dropped.get(commit) ?? "",
    what,
  }));
}
