import type { Host } from "../domain/host.ts";
import { History } from "./history.ts";
import { answers, hostScript, outputOf, sh } from "./script.ts";

const TRANSFER_TIMEOUT_MS = 10 * 60_000;

export interface RemoteBranch {
  clone: string;
  remote: string;
  branch: string;
}

const FETCH_BRANCH = sh`
cd "$clone" || exit
listed=$(git ls-remote -- "$remote" "refs/heads/$branch") || exit
tip=$(say "$listed" | awk -v ref="refs/heads/$branch" '$2 == ref { print $1 }')
[ -n "$tip" ] || exit 0
git rev-list --quiet --objects "$tip" --not --all -- 2>/dev/null || {
  git fetch -q --no-tags --no-write-fetch-head --no-recurse-submodules --no-prune --refmap= -- "$remote" "refs/heads/$branch" &&
    { ! git grep -q filter=lfs "$tip" -- ':(glob)**/.gitattributes' || git lfs fetch "$remote" "$tip" >&2; }
} || exit
say "tip $tip"`;

// Uploading to LFS is the pre-push hook's work, and hooks do not run. The lease refuses a push that lands meanwhile.
// The other options keep the user's settings from sending anything more.
const PUSH = sh`
cd "$clone" || exit
export GIT_NO_REPLACE_OBJECTS=1
if [ -d .git/lfs/objects ] && git grep -q filter=lfs "$commit" -- ':(glob)**/.gitattributes'; then
  git lfs push "$remote" "$commit" >&2 || exit
fi
git -c "remote.$remote.mirror=false" push --quiet --no-verify --no-follow-tags --recurse-submodules=no \
  "--force-with-lease=refs/heads/$branch:$replaces" "$remote" "$commit:refs/heads/$branch"`;

/** The branch's tip on the remote, with its commits fetched. Undefined when the remote has no such branch. */
export async function fetchBranch(host: Host, place: RemoteBranch): Promise<string | undefined> {
  const result = await host.exec(hostScript(place, FETCH_BRANCH), { timeoutMs: TRANSFER_TIMEOUT_MS });
  return answers(outputOf(result, `Could not reach ${place.remote}`), "tip")[0];
}

/** Pushes that commit to that branch and nothing else, if the branch is still at `replaces`. */
export async function pushBranch(host: Host, place: RemoteBranch, commit: string, replaces = ""): Promise<void> {
  const result = await host.exec(hostScript({ ...place, commit, replaces }, PUSH), { timeoutMs: TRANSFER_TIMEOUT_MS });
  outputOf(result, `Could not push ${place.branch} to ${place.remote}`);
}

async function reachableFrom(history: History, commit: string, among: string[], others: string[]): Promise<string[]> {
  const own = new Set(await history.only(commit, others));
  return among.filter((each) => !own.has(each));
}

/**
 * What a push of `commit` would publish that is not the run's own, children first: commits that were `purged` from the
 * base, and `strays` from other branches that the remote no longer has, or never had.
 */
export async function foreignCommits(
  host: Host,
  { clone, remote, branch }: RemoteBranch,
  commit: string,
  base: { branch: string; commit: string; former: readonly string[] },
): Promise<{ purged: string[]; strays: string[] }> {
  const history = new History(host, clone);
  const tracking = `refs/remotes/${remote}/${base.branch}`;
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

  const heads = (await history.git(["ls-remote", "--heads", "--", remote])).map((line) => line.split("\t"));
  const fetch = [
    "fetch",
    "-q",
    "--no-tags",
    "--no-write-fetch-head",
    "--no-recurse-submodules",
    "--no-prune",
    "--refmap=",
  ];
  await history.git(
    [...fetch, "--stdin", "--", remote],
    heads.map(([, name = ""]) => name),
  );
  const lacking = new Set(
    await history.only(
      commit,
      heads.map(([id]) => id),
    ),
  );
  return { purged, strays: borrowed.filter((each) => lacking.has(each)) };
}
