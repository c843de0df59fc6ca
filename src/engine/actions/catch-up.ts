import { type Host, LOCAL_HOST } from "../../domain/host.ts";
import { baseOf, checkoutOf, commitOf, type Run, worktreeOf } from "../../domain/run.ts";
import { fetchTip } from "../../git/fetch-base.ts";
import { History } from "../../git/history.ts";
import { fetchBranch, type RemoteBranch } from "../../git/remote-branch.ts";
import { type Remotes, readRemotes, withoutLogin } from "../../git/remotes.ts";
import { LONG_TIMEOUT_MS } from "../../git/script.ts";
import { joinCommand } from "../../git/working-files.ts";
import { confined } from "../../jobs/workspace.ts";
import { queued } from "../../plan/changes.ts";
import { type Crew, cloneOf } from "../crew.ts";
import type { RunHandle } from "../run-handle.ts";
import { restoreWorktree } from "./checkout.ts";
import { sync } from "./sync.ts";

const MAX_BROUGHT_IN = 1000;

/** A commit for the branch to take in. With `replaces`, it stands for one that the branch has and must lose. */
export interface Joining {
  commit: string;
  replaces?: string;
  /** For the agent, if git cannot do it alone. */
  why: string;
}

/** `asked`: the agent has been told to do it. `refused`: it was told before, and did not. */
export type Joined = "joined" | "asked" | "refused";

export async function branchAtHome(
  crew: Crew,
  run: Run,
): Promise<{ host: Host; place: RemoteBranch; remotes: Remotes }> {
  const clone = cloneOf(crew, checkoutOf(run).repository);
  const { host } = await crew.site(LOCAL_HOST);
  const { branch, remoteBranch = branch } = worktreeOf(run);
  const remotes = await readRemotes(host, clone, baseOf(run).remote, branch);
  return { host, remotes, place: { clone, remote: remotes.push, source: remotes.source, branch: remoteBranch } };
}

/** A runner's clone has only the base's remote, so a fork is asked by its address. */
async function fetchOnRunner(host: Host, place: RemoteBranch, remotes: Remotes, tip: string): Promise<void> {
  if ((await fetchBranch(host, { ...place, source: remotes.base })) === tip) return;
  await fetchBranch(host, { ...place, source: withoutLogin(remotes.pushUrls[0] ?? remotes.base) });
}

/** The base's present tip, fetched into that clone. */
export async function fetchBaseTip({ crew, run }: RunHandle, host: Host, clone: string): Promise<string> {
  const { remote, branch } = baseOf(run);
  return (await fetchTip(host, { ...crew.config.git, remote, defaultBranch: branch }, clone)).commit;
}

/** In the sandbox, because what git runs in a worktree is up to whoever wrote it. The host's clone has the commit. */
export async function joinCommit(handle: RunHandle, { commit, replaces, why }: Joining): Promise<Joined> {
  await restoreWorktree(handle);
  const site = await handle.site();
  const { clone, branch } = worktreeOf(handle.run);
  if (replaces) await new History(site.host, clone).keep(handle.name, handle.checkout.head ?? replaces);
  const command = await confined(await handle.workspace(), joinCommand(branch, commit, replaces));
  const { exitCode } = await site.host.exec(command, { timeoutMs: LONG_TIMEOUT_MS });
  await sync(handle);
  handle.update({ inspection: undefined });
  if (exitCode === 0) return "joined";

  const id = `join-${commit}`;
  const earlier = handle.attempt.messages.find((message) => message.id === id);
  if (earlier) return earlier.state === "queued" ? "asked" : "refused";
  const how = replaces ? `git rebase --onto ${commit} ${replaces}` : `git merge ${commit}`;
  const text = `${why} Commit your work, run \`${how}\`, and resolve the conflicts. Do not push.`;
  handle.update(queued(handle.run, { id, from: "crew", text }, Date.now()));
  return "asked";
}

/** Brings in what others have pushed to the run's branch. `current` when the branch already had all of it. */
export async function catchUp(handle: RunHandle): Promise<{ tip: string | undefined; result: Joined | "current" }> {
  const { host, place, remotes } = await branchAtHome(handle.crew, handle.run);
  const tip = await fetchBranch(host, place);
  const { pushed, broughtIn } = handle.checkout.delivery;
  if (tip === undefined || tip === pushed) return { tip, result: "current" };

  const history = new History(host, place.clone);
  const own = handle.attempt.checking.rounds.map((round) => commitOf(handle.run, round));
  const isRewritten = pushed !== undefined && !(await history.contains(tip, pushed));
  // crew's own push, which it was stopped before noting.
  if (own.includes(tip) && !(isRewritten && (await history.contains(pushed, tip)))) {
    handle.update({ pushed: tip });
    return { tip, result: "current" };
  }

  // "Update branch" brings commits of the base, which must not count as the run's change.
  const base = await fetchBaseTip(handle, host, place.clone);
  await sync(handle);
  const head = handle.checkout.head ?? "";
  const hasAll = (await history.contains(head, tip)) && !(isRewritten && (await history.contains(head, pushed)));
  let result: Joined | "current" = "current";
  if (!hasAll) {
    const site = await handle.site();
    const { clone } = worktreeOf(handle.run);
    if (site.host !== host)
      await Promise.all([
        fetchOnRunner(site.host, { ...place, clone }, remotes, tip),
        fetchBaseTip(handle, site.host, clone),
      ]);
    const what = `${place.remote}/${place.branch}`;
    const why = isRewritten ? `Someone has rewritten ${what}.` : `Someone has pushed to ${what}.`;
    const replaces = isRewritten && (await history.contains(head, pushed)) ? pushed : undefined;
    result = await joinCommit(handle, { commit: tip, replaces, why });
    if (result !== "joined") return { tip, result };
    handle.event("worktree.imported", `brought in ${tip.slice(0, 7)} from ${what}`, { payload: { commit: tip } });
  }
  const theirs = await history.only(tip, [base, baseOf(handle.run).commit, pushed, ...own]);
  handle.update({ pushed: tip, broughtIn: [...theirs, ...(isRewritten ? [] : broughtIn)].slice(0, MAX_BROUGHT_IN) });
  return { tip, result };
}
