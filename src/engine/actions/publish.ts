import type { ActionOf } from "../../domain/action.ts";
import { NO_PULL_REQUEST } from "../../domain/checkout.ts";
import { CrewError } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import { isCleared, type Objection, type Round } from "../../domain/round.ts";
import { baseOf, changeOf, commitOf, worktreeOf } from "../../domain/run.ts";
import { readCommitHabits } from "../../git/habits.ts";
import { History } from "../../git/history.ts";
import { foreignCommits, pushBranch } from "../../git/remote-branch.ts";
import { forgeTarget } from "../../git/remotes.ts";
import { pullRequestSettings } from "../../plan/pull-request-settings.ts";
import { afterPullRequest } from "../../plan/rounds/ended.ts";
import { afterDeliveryError, inReview } from "../../plan/rounds/hand-over.ts";
import { askAboutObjections, notOverruled } from "../../plan/rounds/objections.ts";
import { stop } from "../../plan/transitions.ts";
import { areConventional, pullRequestTitle } from "../../text/names.ts";
import { pullRequestBody } from "../../text/pull-request.ts";
import type { RunHandle } from "../run-handle.ts";
import { branchAtHome, catchUp, fetchBaseTip, joinCommit } from "./catch-up.ts";
import { heedFreshTicket } from "./heed-ticket.ts";
import { measure } from "./measure.ts";
import { signed } from "./sign.ts";

const MAX_STRAYS_NAMED = 50;

/** Takes out what was purged from the base, or says what else is not the run's to publish. Undefined when all is. */
async function keepToOwnCommits(handle: RunHandle, commit: string): Promise<RunPatch | undefined> {
  const { crew, run } = handle;
  const { host, place } = await branchAtHome(crew, run);
  const before = baseOf(run);
  const tip = await fetchBaseTip(handle, host, place.clone);
  const former = [before.commit, ...handle.checkout.formerBases, changeOf(run).from];
  const { purged, strays } = await foreignCommits(host, place, commit, { ...before, commit: tip, former });
  const foreign = [...purged, ...strays].slice(0, MAX_STRAYS_NAMED);
  if (foreign.length === 0) return undefined;
  const subjects = await new History(host, place.clone).subjects(foreign);
  const found = [...subjects].map(
    ([id, what]): Objection => ({ kind: "stray", id: `stray ${id}`, commit: id, place: "", what: crew.redact(what) }),
  );
  const objections = notOverruled(run, found);
  if (objections.length === 0) return undefined;
  if (purged.length === 0) return askAboutObjections(run, objections);

  const site = await handle.site();
  if (site.host !== host) await fetchBaseTip(handle, site.host, worktreeOf(run).clone);
  const rewritten = `${before.branch} was rewritten`;
  const why = `${rewritten}, and what was taken out of it must not be pushed again.`;
  const result = await joinCommit(handle, { commit: tip, replaces: purged[0], why });
  if (result === "refused") return askAboutObjections(handle.run, objections);
  if (result === "asked") return { reason: because("sent-back", `sent back: ${rewritten}`) };
  handle.event("run.warning", `${rewritten}, so the branch was rebased on it`);
  return { base: { ...before, commit: tip }, baseGates: {} };
}

/** The last look at the pull request may be from before a person merged or closed it. */
async function heedFreshPullRequest({ crew, run, checkout }: RunHandle): Promise<RunPatch | undefined> {
  const { pullRequest } = checkout.delivery;
  const seen = pullRequest && (await (await crew.forge()).follow([pullRequest])).get(pullRequest.url);
  return seen && afterPullRequest(run, seen);
}

/** Gives the commit once the remote has it, which may be a signed twin. Otherwise what must happen first. */
async function push(handle: RunHandle, commit: string): Promise<RunPatch | string> {
  const { host, place } = await branchAtHome(handle.crew, handle.run);
  const there = `${place.remote}/${place.branch}`;
  const { tip, result } = await catchUp(handle);
  if (result === "refused") {
    const why = `${there} has someone else's commits that the agent has not merged, so nothing was pushed`;
    return stop(handle.run, "unmerged-commits", why);
  }
  if (result !== "current" || handle.checkout.head !== commit)
    return { reason: because("new-commit", `${there} has new commits`) };
  const obstacle =
    (tip === commit ? undefined : await keepToOwnCommits(handle, commit)) ?? (await heedFreshTicket(handle));
  if (obstacle !== undefined || tip === commit) return obstacle ?? commit;
  const pushed = await signed(handle, commit);
  if (typeof pushed !== "string") return pushed;
  await pushBranch(host, place, pushed, tip);
  handle.update({ pushed, ci: handle.checkout.delivery.ci && "pending", reruns: undefined });
  handle.event("branch.pushed", `pushed ${pushed.slice(0, 7)} to ${there}`, {
    payload: { commit: pushed, branch: place.branch },
  });
  return pushed;
}

async function titleOf({ crew, run }: RunHandle, template: string | undefined): Promise<string> {
  const { host, place } = await branchAtHome(crew, run);
  const { commitlint, recent, own } = await readCommitHabits(new History(host, place.clone), changeOf(run));
  const ticket = { ...run.ticket, title: crew.redact(run.ticket.title) };
  return crew.redact(
    pullRequestTitle(ticket, template, { conventional: commitlint || areConventional(recent), subjects: own }),
  );
}

function clearedRound({ run, attempt }: RunHandle, commit: string): Round {
  const round = attempt.checking.rounds.findLast((each) => commitOf(run, each) === commit && isCleared(each));
  if (round === undefined) throw new CrewError(`${commit} has not passed its checks`);
  return round;
}

async function pushAndOpen(handle: RunHandle, checked: string): Promise<RunPatch> {
  clearedRound(handle, checked);
  const commit = (await heedFreshPullRequest(handle)) ?? (await push(handle, checked));
  if (typeof commit !== "string") return commit;
  const round = clearedRound(handle, commit);

  const { crew, run, checkout } = handle;
  const { place, remotes } = await branchAtHome(crew, run);
  const { remote, branch } = place;
  const base = baseOf(run).branch;
  const forge = await crew.forge();
  const target = await forgeTarget(forge, remotes);
  if ("unknown" in target) {
    return inReview(run, round, `pushed to ${remote}/${branch}, with no pull request: ${target.unknown}`);
  }
  const { head, ...repository } = target;

  const { title, labels = [], reviewers = [], ready } = pullRequestSettings(checkout.base, crew.config);
  const continues = checkout.delivery.pullRequest;
  // It brings a Markdown parser, which no launch should wait for.
  const { postable } = await import("../markdown.ts");
  const pullRequest = await forge.open(repository, {
    head,
    branch,
    commit,
    base,
    continues,
    title: continues ? "" : await titleOf(handle, title),
    body: crew.redact(pullRequestBody(run, round, postable(crew.redact))),
    ready: ready === "at-once",
  });
  const delivered = { ...inReview(run, round, pullRequest.url), pullRequest };
  if (pullRequest.url === continues?.url) return delivered;
  // Only now, so that a label or a reviewer that a person takes off stays off.
  const refusals = await forge.assign(pullRequest, { labels, reviewers });
  handle.warn(...refusals.map((refusal) => `the pull request ${refusal}`));
  handle.event("pull-request.opened", `opened ${pullRequest.url}`, { routine: true });
  return { ...NO_PULL_REQUEST, ...delivered, ci: "pending" };
}

export async function publish(handle: RunHandle, { commit }: ActionOf<"publish">): Promise<void> {
  // An agent can report its cost after its turn has ended.
  await measure(handle).catch(() => {});
  const failed = (error: unknown): RunPatch => afterDeliveryError(handle.run, error, handle.crew.config, Date.now());
  handle.update(await pushAndOpen(handle, commit).catch(failed));
}
