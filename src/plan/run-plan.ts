import type { Action } from "../domain/action.ts";
import { because } from "../domain/reason.ts";
import { causeOf, checkoutOf, deliveryOf, holdsSlot, isIn, isLaunched, isMerged, isTurnOver } from "../domain/run.ts";
import { change, ending } from "./changes.ts";
import { heedEdits } from "./edits.ts";
import { closeIdle, followReopening } from "./idle.ts";
import { followLaunch } from "./launching.ts";
import { canTypeNow, confirmMessages, nextMessage, receiveMessages } from "./messages.ts";
import { reflect } from "./reflect.ts";
import { followPullRequest } from "./rounds/feedback.ts";
import { groundwork, owedGroundwork } from "./rounds/groundwork.ts";
import { followJobs } from "./rounds/jobs.ts";
import { tendPullRequest } from "./rounds/tending.ts";
import { verify } from "./rounds/verify.ts";
import { type Rule, type Situation, withSlot } from "./situation.ts";
import { closed, heedTicket } from "./standing.ts";
import { supervise } from "./supervise.ts";
import { ask, beginTurn, check, cleanUp, MERGED, relaunch } from "./transitions.ts";
import { upkeep } from "./upkeep.ts";

const TYPING_PATIENCE_MS = 60_000;

const cleanUpWhenOver: Rule = ({ run, world: { source } }) => {
  if (isIn(run, "cleaning-up")) return [{ type: "cleanup" }];
  if (run.state.reason.code === "cleanup-blocked") return [];
  const ticket = source?.tickets.get(run.ticket.id);
  const gone = ticket === undefined && source?.followed.has(run.ticket.id);
  const merged = run.attempt.reported.status === "done" || (isMerged(run) && gone);
  const patch = merged ? cleanUp(run, MERGED) : ticket && closed(run, ticket);
  return patch ? [...change(patch), { type: "cleanup" }] : [];
};

const followTicket: Rule = ({ run, world: { source, now } }) => {
  const ticket = source?.tickets.get(run.ticket.id);
  return change(source && ticket && heedTicket(run, ticket, source.askedAt, now), "person");
};

const followAgent: Rule = (situation) => {
  const { launch } = situation.run.attempt;
  const seen = situation.seen?.launch;
  if (launch?.phase === "ending") return [{ type: "halt" }];
  if (launch === undefined || seen === undefined) return [];
  const opening = launch.reopened ? followReopening : followLaunch;
  return (launch.phase === "running" ? supervise : opening)({ ...situation, launch, seen });
};

const prepare: Rule = ({ run, world, policy }) => {
  if (isLaunched(run)) return [];
  const { worked, worktree } = checkoutOf(run);
  if (isIn(run, "failed") && !worked && worktree !== undefined) return [{ type: "roll-back-start" }];
  const { promptWritten } = run.attempt;
  if (promptWritten && owedGroundwork(run, policy.config)) return [];
  const ticket = world.source?.tickets.get(run.ticket.id);
  const answered = ticket !== undefined || world.source?.followed.has(run.ticket.id);
  if (!isIn(run, "preparing") || (!promptWritten && !answered)) return [];
  // The base must be no older than the news that the ticket is ready, such as a blocker's merge.
  const baseNotBefore = policy.watching ? (world.source?.askedAt ?? world.now) : 0;
  return [{ type: "prepare", ticket, baseNotBefore }];
};

const askAboutDivergence: Rule = (situation) => {
  const { run } = situation;
  const { divergedRef, occupied, worktree } = checkoutOf(run);
  const asked = causeOf(run) === "diverged";
  if (divergedRef === undefined && occupied === undefined) {
    const goOn = isTurnOver(run) ? check : isLaunched(run) ? beginTurn : relaunch;
    return asked ? withSlot(situation, goOn(because("resuming", "the branch is whole again"))) : [];
  }
  const message = `you and the agent have both committed to the branch; the agent's is kept at ${divergedRef}: merge that into ${worktree?.branch}`;
  const reason = occupied ? because("occupied", occupied, "status") : because("diverged", message, "status");
  // The stored message may have been redacted, so only its start is compared.
  const isSaid = run.state.reason.message.startsWith(reason.message.split(" ", 3).join(" "));
  if (asked) return isSaid ? [] : change({ reason });
  if (!isIn(run, "working", "verifying", "awaiting-approval", "in-review")) return [];
  return change(ask(run, { cause: "diverged" }, reason));
};

const wake: Rule = (situation) => {
  const { run, alarm } = situation;
  const { state } = run;
  if (state.name !== "waiting" || (isLaunched(run) && !isTurnOver(run)) || !alarm.hasCome(state.retryAt)) return [];
  return withSlot(situation, (state.returnsTo === "verifying" ? check : relaunch)(because("resuming", "resuming")));
};

const passOnMessage: Rule = (situation) => {
  const { run, seen, alarm } = situation;
  const message = nextMessage(run);
  if (message === undefined || !run.attempt.started || isIn(run, "preparing", "waiting", "paused")) return [];
  if (causeOf(run) === "lead" || checkoutOf(run).occupied) return [];
  if (!isLaunched(run)) {
    // A message from before the failure is no request to try again.
    const isAsked = run.attempt.messages.some(({ state, at }) => state === "queued" && at > run.state.since);
    if (isIn(run, "failed") && !isAsked) return [];
    return withSlot(situation, { ...relaunch(because("resuming", "resuming for a message")), retries: 0 });
  }
  if (!canTypeNow(run, seen?.launch)) {
    // An idle agent that will not take keys would keep the message for ever. A new launch carries it in its prompt.
    const isIdle = isTurnOver(run) && seen?.launch?.terminal === "open";
    return isIdle && alarm.hasCome(message.at + TYPING_PATIENCE_MS) ? change(ending(run)) : [];
  }
  const slot = holdsSlot(run) ? undefined : withSlot(situation, beginTurn());
  if (slot?.length === 0) return [];
  // Files change under an agent only between its turns.
  const catchUp: Action[] = isTurnOver(run) && deliveryOf(run).pushed !== undefined ? [{ type: "catch-up" }] : [];
  return [...(slot ?? []), ...catchUp, { type: "deliver", messageId: message.id }];
};

/** In order of precedence. Each builds on the record as it is, so only the first that has something to do acts. */
const RULES: readonly Rule[] = [
  confirmMessages,
  receiveMessages,
  followTicket,
  followAgent,
  followJobs,
  groundwork,
  prepare,
  askAboutDivergence,
  wake,
  followPullRequest,
  heedEdits,
  passOnMessage,
  verify,
  closeIdle,
];

export function planRun(situation: Situation): Action[] {
  const { run } = situation;
  if (isIn(run, "done")) return reflect(situation);
  const cleanup = cleanUpWhenOver(situation);
  if (cleanup.length > 0) return cleanup;
  // Once its pull request is merged, a run starts nothing new.
  for (const rule of isMerged(run) ? [followAgent, followJobs] : RULES) {
    const actions = rule(situation);
    if (actions.length > 0) return [...upkeep(situation), ...actions];
  }
  return [...upkeep(situation), ...reflect(situation), ...tendPullRequest(situation)];
}
