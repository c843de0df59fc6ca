import type { ActionOf } from "../../domain/action.ts";
import { CrewError, explain, isTransient } from "../../domain/errors.ts";
import { isCleared } from "../../domain/round.ts";
import { baseOf, type RunPatch, worktreeOf } from "../../domain/run.ts";
import type { Ticket } from "../../domain/ticket.ts";
import { History } from "../../git/history.ts";
import { foreignCommits, pushBranch } from "../../git/remote-branch.ts";
import { askPerson, withChecking } from "../../plan/rounds/changes.ts";
import { inReview } from "../../plan/rounds/hand-over.ts";
import { askAboutObjections, notOverruled } from "../../plan/rounds/objections.ts";
import { heedTicket, isMovedBack } from "../../plan/standing.ts";
import { pullRequestText } from "../../text/pull-request.ts";
import type { RunHandle } from "../run-handle.ts";
import { branchAtHome, catchUp, fetchBaseTip, joinCommit } from "./catch-up.ts";
import { measure } from "./measure.ts";

const MAX_DELIVERY_TRIES = 4;
const MAX_STRAYS_NAMED = 50;
const REREAD_TICKET_MS = 5000;

/** Takes out what was purged from the base, or says what else is not the run's to publish. Undefined when all is. */
async function keepToOwnCommits(handle: RunHandle, commit: string): Promise<RunPatch | undefined> {
  const { host, place } = await branchAtHome(handle.crew, handle.run);
  const { change, formerBases = [] } = handle.run;
  const before = baseOf(handle.run);
  const tip = await fetchBaseTip(handle, host, place.clone);
  const former = [before.commit, ...formerBases, ...(change ? [change.from] : [])];
  const { purged, strays } = await foreignCommits(host, place, commit, { branch: before.branch, commit: tip, former });
  const foreign = [...purged, ...strays].slice(0, MAX_STRAYS_NAMED);
  if (foreign.length === 0) return undefined;
  const subjects = await new History(host, place.clone).subjects(foreign);
  const objections = notOverruled(
    handle.run,
    [...subjects].map(([id, what]) => ({
      kind: "stray",
      id: `stray ${id}`,
      commit: id,
      place: "",
      what: handle.crew.redact(what),
    })),
  );
  if (objections.length === 0) return undefined;
  if (purged.length > 0) {
    const site = await handle.site();
    if (site.host !== host) await fetchBaseTip(handle, site.host, worktreeOf(handle.run).clone);
    const why = `${before.branch} was rewritten, and what was taken out of it must not be pushed again.`;
    const result = await joinCommit(handle, { commit: tip, replaces: purged[0], why });
    const rebased = { base: { ...before, commit: tip }, ...withChecking(handle.run, { baseGates: {} }) };
    if (result === "joined")
      handle.event("run.warning", `${before.branch} was rewritten, so the branch was rebased on it`);
    if (result !== "refused")
      return result === "joined" ? rebased : { reason: `sent back: ${before.branch} was rewritten` };
  }
  return askAboutObjections(handle.run, objections);
}

/** What the ticket, read afresh, has against a push. */
async function heedFreshTicket(handle: RunHandle): Promise<RunPatch | undefined> {
  const readAt = Date.now();
  const { crew, run } = handle;
  let ticket: Ticket | undefined;
  try {
    ticket = await (await crew.tracker()).read(run.ticket);
  } catch (error) {
    if (!isTransient(error)) throw error;
    // However long the tracker is away, that is no failure of the delivery.
    const reason = `the ticket must be read before the push: ${explain(error)}`;
    return { reason, retryAt: error.retryAt ?? readAt + REREAD_TICKET_MS };
  }
  if (ticket === undefined) return undefined;
  if (ticket.status === "terminal") return { cleanup: "requested", reason: `the ticket is ${ticket.statusName}` };
  if (ticket.problem === undefined && isMovedBack(run, ticket, readAt)) {
    return { reason: "the ticket was moved back, so nothing was pushed", retryAt: readAt + REREAD_TICKET_MS };
  }
  const patch = heedTicket(run, ticket, readAt, Date.now());
  return patch?.state === "paused" ? patch : undefined;
}

/** Undefined once the remote has the commit. Otherwise what must happen first. */
async function push(handle: RunHandle, commit: string): Promise<RunPatch | undefined> {
  const { host, place } = await branchAtHome(handle.crew, handle.run);
  const there = `${place.remote}/${place.branch}`;
  const { tip, result } = await catchUp(handle);
  if (result === "refused") {
    return askPerson(
      handle.run,
      `${there} has someone else's commits that the agent has not merged, so nothing was pushed`,
    );
  }
  if (result !== "current" || handle.run.head !== commit) return { reason: `${there} has new commits` };
  const obstacle =
    (tip === commit ? undefined : await keepToOwnCommits(handle, commit)) ?? (await heedFreshTicket(handle));
  if (obstacle !== undefined || tip === commit) return obstacle;
  await pushBranch(host, place, commit, tip);
  handle.update({ pushed: commit });
  handle.event("branch.pushed", `pushed ${commit.slice(0, 7)} to ${there}`, {
    payload: { commit, branch: place.branch },
  });
  return undefined;
}

async function pushAndOpen(handle: RunHandle, commit: string): Promise<RunPatch> {
  const round = handle.run.checking.rounds.findLast((each) => each.commit === commit && isCleared(each));
  if (round === undefined) throw new CrewError(`${commit} has not passed its checks`);
  const obstacle = await push(handle, commit);
  if (obstacle !== undefined) return obstacle;

  const { crew, run } = handle;
  const { branch } = worktreeOf(run);
  const { remote, branch: base } = baseOf(run);
  const forge = await crew.forge();
  const repository = await forge.locate(await crew.branches.remoteUrl(run.repository, remote));
  if (repository === undefined) return inReview(run, round, `pushed to ${remote}/${branch}`);

  const { title, body } = pullRequestText(run, round);
  const pullRequest = await forge.open(repository, {
    branch,
    commit,
    base,
    title: crew.redact(title),
    body: crew.redact(body),
  });
  if (pullRequest.url !== run.pullRequest?.url)
    handle.event("pull-request.opened", `opened ${pullRequest.url}`, { routine: true });
  return { ...inReview(run, round, pullRequest.url), pullRequest };
}

export async function publish(handle: RunHandle, { commit }: ActionOf<"publish">): Promise<void> {
  // An agent can report its cost after its turn has ended.
  await measure(handle).catch(() => {});
  const patch = await pushAndOpen(handle, commit).catch((error: unknown): RunPatch => {
    const { crew, run } = handle;
    const deliveryFailures = run.checking.deliveryFailures + 1;
    const why = `delivery failed: ${explain(error).replace(/\.$/, "")}`;
    const limitedUntil = isTransient(error) ? error.retryAt : undefined;
    if (limitedUntil !== undefined) return { reason: why, retryAt: limitedUntil };
    if (deliveryFailures >= MAX_DELIVERY_TRIES) return askPerson(run, why);
    const retryAt = Date.now() + crew.config.orchestrator.retryDelaySeconds * 1000 * 2 ** run.checking.deliveryFailures;
    return { reason: why, retryAt, ...withChecking(run, { deliveryFailures }) };
  });
  handle.update(patch);
}
