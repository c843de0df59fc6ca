import type { Host } from "../domain/host.ts";
import { History } from "./history.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import fetchScript from "./sh/fetch-branch.sh";
import push from "./sh/push.sh";

const TRANSFER_TIMEOUT_MS = 10 * 60_000;

/** Where a run's branch is pushed. */
export type RemoteBranch = {
  clone: string;
  remote: string;
  /** What to fetch it from: the remote, or the address that it pushes to. */
  source: string;
  branch: string;
};

/** The branch's tip on the remote, with its commits fetched. Undefined when the remote has no such branch. */
export async function fetchBranch(host: Host, place: RemoteBranch): Promise<string | undefined> {
  const result = await host.exec(gitScript(fetchScript, place), { timeoutMs: TRANSFER_TIMEOUT_MS });
  return answers(outputOf(result, `Could not reach ${place.remote}`), "tip")[0];
}

/** Pushes that commit to that branch and nothing else, if the branch is still at `replaces`. */
export async function pushBranch(host: Host, place: RemoteBranch, commit: string, replaces = ""): Promise<void> {
  const result = await host.exec(gitScript(push, { ...place, commit, replaces }), { timeoutMs: TRANSFER_TIMEOUT_MS });
  outputOf(result, `Could not push ${place.branch} to ${place.remote}`);
}

async function reachableFrom(history: History, commit: string, among: string[], others: string[]): Promise<string[]> {
  const own = new Set(await history.only(commit, others));
  return among.filter((each) => !own.has(each));
}

/** Gives the tips of the remote's branches. */
async function fetchHeads(history: History, remote: string): Promise<string[]> {
  const heads = (await history.git(["ls-remote", "--heads", "--", remote])).map((line) => line.split("\t"));
  const fetch = "fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= --stdin --";
  const names = heads.map(([, name = ""]) => name);
  if (names.length > 0) await history.git([...fetch.split(" "), remote], names);
  return heads.map(([id = ""]) => id);
}

/**
 * What a push of `commit` would publish that is not the run's own, children first: commits that were `purged` from the
 * base, and `strays` from other branches that the remote no longer has, or never had.
 */
export async function foreignCommits(
  host: Host,
  { clone, remote, source, branch }: RemoteBranch,
  commit: string,
  base: { remote: string; branch: string; commit: string; former: readonly string[] },
): Promise<{ purged: string[]; strays: string[] }> {
  const history = new History(host, clone);
  const tracking = `refs/remotes/${base.remote}/${base.branch}`;
  const [all, seen, refs] = await Promise.all([
    history.only(commit, [base.commit]),
    history.git(["rev-list", "--walk-reflogs", "--ignore-missing", tracking, "--"]),
    history.git(["for-each-ref", "--format=%(refname)", "refs/remotes", `refs/heads/${base.branch}`]),
  ]);
  const others = refs.filter((ref) => ref !== `refs/remotes/${remote}/${branch}`);
  const [purged, borrowed] = await Promise.all([
    reachableFrom(history, commit, all, [base.commit, ...base.former, ...seen]),
    reachableFrom(history, commit, all, [base.commit, ...others]),
  ]);
  if (purged.length > 0 || borrowed.length === 0) return { purged, strays: [] };

  const tips: string[] = [];
  for (const each of new Set([base.remote, source])) tips.push(...(await fetchHeads(history, each)));
  const lacking = new Set(await history.only(commit, tips));
  return { purged, strays: borrowed.filter((each) => lacking.has(each)) };
}
