import type { ActionOf, Feedback } from "../../model/action.ts";
import { CrewError, explain } from "../../model/errors.ts";
import { baseOf, type RunPatch, worktreeOf } from "../../model/run.ts";
import { askPerson, sendBack, withChecking } from "../../plan/rounds/changes.ts";
import { inReview } from "../../plan/rounds/hand-over.ts";
import { pullRequestText } from "../../plan/rounds/pull-request.ts";
import { checkSection, commentSection, conflictSection, feedbackMessage } from "../../plan/rounds/send-back.ts";
import { freshBase } from "../launch/bases.ts";
import type { RunHandle } from "../run-handle.ts";
import { measure } from "./halt.ts";

const MOST_DELIVERY_TRIES = 4;
const MOST_ITEMS_A_MESSAGE = 30;

async function pushAndOpen(handle: RunHandle, commit: string): Promise<RunPatch> {
  const { crew, run } = handle;
  const { branch, path } = worktreeOf(run);
  const { remote, branch: base } = baseOf(run);
  const round = run.checking.rounds.findLast((each) => each.commit === commit && each.outcome === "passed");
  if (round === undefined) throw new CrewError(`${commit} has not passed its checks`);

  if (run.checking.delivered !== commit || run.pullRequest === undefined) {
    const own = [...run.checking.rounds.map((each) => each.commit), ...(run.pushed ? [run.pushed] : [])];
    if ((await crew.branches.push(run.repository, { remote, branch, commit, own })) === "foreign") {
      const remedy = `\`git pull --no-rebase ${remote} ${branch}\` in ${path} brings them in`;
      return askPerson(run, `${remote}/${branch} has someone else's commits, so nothing was pushed; ${remedy}`);
    }
    handle.update({ pushed: commit });
    handle.event("branch.pushed", `pushed ${commit.slice(0, 7)} to ${remote}/${branch}`, {
      payload: { commit, branch },
    });
  }
  const forge = await crew.forge();
  const repository = await forge.locate(await crew.branches.remoteUrl(run.repository, remote));
  if (repository === undefined) return inReview(run, commit, `pushed to ${remote}/${branch}`);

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
  return { ...inReview(run, commit, pullRequest.url), pullRequest };
}

export async function publish(handle: RunHandle, { commit }: ActionOf<"publish">): Promise<void> {
  // An agent can report its cost after its turn has ended.
  await measure(handle).catch(() => {});
  const patch = await pushAndOpen(handle, commit).catch((error: unknown): RunPatch => {
    const { crew, run } = handle;
    const deliveryFailures = run.checking.deliveryFailures + 1;
    const why = `delivery failed: ${explain(error).replace(/\.$/, "")}`;
    const limitedUntil = error instanceof CrewError ? error.retryAt : undefined;
    if (limitedUntil !== undefined) return { reason: why, retryAt: limitedUntil };
    if (deliveryFailures >= MOST_DELIVERY_TRIES) return askPerson(run, why);
    const retryAt = Date.now() + crew.config.orchestrator.retryDelaySeconds * 1000 * 2 ** run.checking.deliveryFailures;
    return { reason: why, retryAt, ...withChecking(run, { deliveryFailures }) };
  });
  handle.update(patch);
}

async function sectionFor(handle: RunHandle, item: Feedback): Promise<string> {
  const { crew, run } = handle;
  if (item.kind === "comment") return commentSection(item.comment);
  if (item.kind === "check") {
    const log = run.pullRequest && (await (await crew.forge()).checkLog(run.pullRequest.repository, item.check));
    return checkSection(item.check, log);
  }
  const base = await freshBase(await handle.site(), run.repository, Date.now());
  handle.update({ base, ...withChecking(handle.run, { baseGates: {} }) });
  return conflictSection(base);
}

/** The message and the note that its items were sent are one write, so each item is sent once whatever crashes. */
export async function relay(handle: RunHandle, { feedback }: ActionOf<"relay">): Promise<void> {
  const items = feedback.slice(0, MOST_ITEMS_A_MESSAGE);
  const sections = await Promise.all(items.map((item) => sectionFor(handle, item)));
  const { crew, run } = handle;
  const { relayed, feedbackTries } = run.checking;
  const changes = { relayed: [...relayed, ...items.map(({ id }) => id)], feedbackTries: feedbackTries + 1 };
  const kinds = [...new Set(items.map(({ kind }) => (kind === "check" ? "failing check" : kind)))].join(", ");
  handle.update(
    sendBack(
      run,
      `feedback on the pull request: ${kinds}`,
      crew.redact(feedbackMessage(sections)),
      changes,
      Date.now(),
    ),
  );
}
