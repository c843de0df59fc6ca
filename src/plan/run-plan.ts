import type { Action } from "../domain/action.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { hasStarted, holdsSlot, isLaunched } from "../domain/run.ts";
import { followLaunch } from "./launching.ts";
import { canTypeNow, confirmMessages, nextMessage, receiveMessages } from "./messages.ts";
import { isMemoryLow } from "./placement.ts";
import { reflect } from "./reflect.ts";
import { followPullRequest } from "./rounds/feedback.ts";
import { groundwork, owedGroundwork } from "./rounds/groundwork.ts";
import { followJobs } from "./rounds/jobs.ts";
import { verify } from "./rounds/verify.ts";
import { type Rule, type Situation, withSlot } from "./situation.ts";
import { heedTicket } from "./standing.ts";
import { supervise } from "./supervise.ts";
import { change, ending } from "./transitions.ts";

const MEASURE_INTERVAL_MS = 10_000;
const TYPING_PATIENCE_MS = 60_000;

const cleanUp: Rule = ({ run, world }) => {
  if (run.cleanup === "requested") return [{ type: "cleanup" }];
  const ticket = world.board?.tickets.get(run.ticket.id);
  const gone = ticket === undefined && world.board?.followed.has(run.ticket.id);
  const merged = run.reported.status === "done" || (run.targetStatus === "done" && gone);
  if ((ticket?.status !== "terminal" && !merged) || run.cleanup === "blocked") return [];
  const reason = merged ? "the pull request was merged" : `the ticket is ${ticket?.statusName}`;
  return [...change({ cleanup: "requested", reason }), { type: "cleanup" }];
};

const followTicket: Rule = ({ run, world: { board, now } }) => {
  const ticket = board?.tickets.get(run.ticket.id);
  const patch = board && ticket && heedTicket(run, ticket, board.askedAt, now);
  return patch ? change(patch, "person") : [];
};

const followAgent: Rule = ({ run, seen, world, policy }) => {
  const { launch } = run;
  if (launch?.phase === "ending") return [{ type: "halt" }];
  if (launch === undefined || seen?.launch === undefined) return [];
  if (launch.phase !== "running") return followLaunch(run, launch, seen.launch, world.now, policy);
  return supervise(run, launch, seen.launch, world.now, policy);
};

const prepare: Rule = ({ run, world, policy }) => {
  if (isLaunched(run)) return [];
  if (run.state === "failed" && !run.worked && run.worktree !== undefined) return [{ type: "roll-back-start" }];
  const ticket = world.board?.tickets.get(run.ticket.id);
  if (run.briefed && owedGroundwork(run, policy.config)) return [];
  const answered = ticket !== undefined || world.board?.followed.has(run.ticket.id);
  if (run.state !== "preparing" || (!run.briefed && !answered)) return [];
  // The base must be no older than the news that the ticket is ready, such as a blocker's merge.
  const baseNotBefore = policy.watching ? (world.board?.askedAt ?? world.now) : 0;
  return [{ type: "prepare", ticket, baseNotBefore }];
};

const askAboutDivergence: Rule = (situation) => {
  const { run } = situation;
  const asked = run.attention?.cause === "diverged";
  if (run.divergedRef === undefined) {
    const state = run.turnOver ? "verifying" : isLaunched(run) ? "working" : "preparing";
    return asked ? withSlot(situation, { state, reason: "the branch is whole again" }) : [];
  }
  if (asked || !["working", "verifying", "awaiting-approval", "in-review"].includes(run.state)) return [];
  const where = run.host === LOCAL_HOST ? "in the worktree" : `into ${run.worktree?.branch} in your clone`;
  const remedy = `the agent's is kept at ${run.divergedRef}: merge that ${where}`;
  const reason = `you and the agent have both committed to the branch; ${remedy}`;
  return change({ state: "needs-input", reason, attention: { cause: "diverged" } });
};

const wake: Rule = (situation) => {
  const { run, world } = situation;
  if (run.state !== "waiting" || (isLaunched(run) && !run.turnOver) || (run.retryAt ?? 0) > world.now) return [];
  return withSlot(situation, { state: run.turnOver ? "verifying" : "preparing", reason: "resuming" });
};

const passOnMessage: Rule = (situation) => {
  const { run, seen, world } = situation;
  const message = nextMessage(run);
  if (message === undefined || !hasStarted(run) || ["preparing", "waiting", "paused"].includes(run.state)) return [];
  if (run.attention?.cause === "lead") return [];
  if (!isLaunched(run)) {
    // A message from before the failure is no request to try again.
    if (run.state === "failed" && !run.messages.some(({ state, at }) => state === "queued" && at > run.since))
      return [];
    return withSlot(situation, { state: "preparing", reason: "resuming for a message", retries: 0, turnOver: false });
  }
  if (!canTypeNow(run, seen?.launch)) {
    // An idle agent that will not take keys would keep the message for ever. A new launch carries it in its prompt.
    const deaf = run.turnOver && seen?.launch?.terminal === "open" && world.now - message.at > TYPING_PATIENCE_MS;
    return deaf ? change(ending(run)) : [];
  }
  const slot = holdsSlot(run) ? undefined : withSlot(situation, { state: "working", reason: "" });
  if (slot?.length === 0) return [];
  // Files change under an agent only between its turns.
  const catchUp: Action[] = run.turnOver && run.pushed !== undefined ? [{ type: "catch-up" }] : [];
  return [...(slot ?? []), ...catchUp, { type: "deliver", messageId: message.id }];
};

/** An agent that has finished stays open for a person, unless its memory is needed. A message resumes it. */
const freeMemory: Rule = ({ run, world, policy }) =>
  run.turnOver && !holdsSlot(run) && isLaunched(run) && isMemoryLow(run.host, world, policy.config)
    ? change(ending(run))
    : [];

/** In order of precedence. Each builds on the record as it is, so only the first that has something to do acts. */
const RULES: readonly Rule[] = [
  ({ run, seen, world }) => confirmMessages(run, seen?.launch, world.now),
  ({ run, world }) => receiveMessages(run, world),
  followTicket,
  followAgent,
  followJobs,
  groundwork,
  prepare,
  askAboutDivergence,
  wake,
  followPullRequest,
  passOnMessage,
  verify,
  freeMemory,
];

function upkeep({ run, seen, world }: Situation): Action[] {
  const moved = seen?.fingerprint !== undefined && seen.fingerprint !== run.fingerprint;
  const measuredAt = run.measuredAt ?? run.launch?.startedAt ?? world.now;
  const spent = seen?.launch?.interactive === true && (seen.launch.report?.activeAt ?? 0) > (run.measuredAt ?? 0);
  const due = run.state !== "working" || world.now - measuredAt > MEASURE_INTERVAL_MS;
  return [...(moved ? [{ type: "sync" } as const] : []), ...(spent && due ? [{ type: "measure" } as const] : [])];
}

export function planRun(situation: Situation): Action[] {
  const { run, world, policy } = situation;
  if (run.state === "done") return reflect(run, world, policy);
  const cleanup = cleanUp(situation);
  if (cleanup.length > 0) return cleanup;
  // Once its pull request is merged, a run starts nothing new.
  for (const rule of run.targetStatus === "done" ? [followAgent, followJobs] : RULES) {
    const actions = rule(situation);
    if (actions.length > 0) return [...upkeep(situation), ...actions];
  }
  return [...upkeep(situation), ...reflect(run, world, policy)];
}
