import type { Message } from "../domain/attempt.ts";
import type { CiState, Removal } from "../domain/checkout.ts";
import { offers, type Reason } from "../domain/reason.ts";
import type { Round, RoundOutcome } from "../domain/round.ts";
import {
  causeOf,
  checkoutOf,
  commitOf,
  isIn,
  isLaunched,
  isMerged,
  lastRound,
  needsPerson,
  questionOf,
  type Run,
} from "../domain/run.ts";
import type { DeniedHost, PortBlock } from "../domain/sandbox.ts";
import { type InputCause, type RunState, retryAtOf, shownState } from "../domain/state.ts";
import { costOf, tokensUsed } from "../domain/usage.ts";
import { canResume } from "../plan/intents.ts";
import { caveatsOf, standingRound } from "../text/caveats.ts";
import { withCommands } from "../text/remedies.ts";

/** A run as every interface shows it, and as `--json` prints it. Times are RFC 3339. */
export interface RunView {
  ticket: string;
  title: string;
  url: string;
  run: string;
  /** Goes up with each change to its record. */
  revision: number;
  state: RunState;
  /** Of the checks of the work that is on offer. */
  outcome: RoundOutcome | undefined;
  /** What whoever takes that work must know, most serious first. */
  caveats: string[];
  /** With the commands that would help. */
  reason: string;
  why: Reason;
  /** What it needs before it can go on, such as a slot. */
  waitingFor: Reason | undefined;
  canResume: boolean;
  /** `crew approve --anyway` lets it go on. */
  canOverrule: boolean;
  needsPerson: boolean;
  question: string | undefined;
  /** Why a run in `needs-input` needs a person. */
  cause: InputCause | undefined;
  /** The question is a dialog, which only the terminal can answer. */
  dialog: boolean;
  /** Its cleanup could not save its work. */
  cleanupBlocked: boolean;
  /** It is merged or being cleaned up, so nothing more can be asked of it. */
  ending: boolean;
  /** Undefined before its first launch. */
  agentOpen: boolean | undefined;
  summary: string | undefined;
  model: string;
  host: string;
  repository: string;
  branch: string | undefined;
  worktree: string | undefined;
  head: string | undefined;
  /** Those that the branch's commits change. */
  changedFiles: string[];
  /** Other live runs that change the same files. `conflict` is undefined when git cannot tell. Filled in by `withDetails`. */
  overlaps: { ticket: string; files: string[]; conflict: boolean | undefined }[];
  /** How many more such runs there are than `overlaps` names. */
  moreOverlaps: number;
  pullRequest: string | undefined;
  /** What the pull request's checks came to when crew last looked. Unknown once the branch has a newer commit. */
  ci: CiState | undefined;
  /** Those whose comments on the pull request are not passed to the agent. */
  unheard: string[];
  /** The number of the latest round; 0 before the first. */
  round: number;
  rounds: (Round & { commit: string })[];
  criteria: string[] | undefined;
  spec: string | undefined;
  attempt: number;
  createdAt: string;
  since: string;
  retryAt: string | undefined;
  lastActivityAt: string | undefined;
  ports: PortBlock;
  tokens: number;
  costUsd: number | undefined;
  /** Those that have not reached the agent. */
  messages: Pick<Message, "from" | "text" | "state">[];
  /** The text of an undelivered message, until a later one gets through. */
  lostMessage: string | undefined;
  /** Of the last launch, once it has ended. */
  exitCode: number | undefined;
  lastFailure: Run["attempt"]["lastFailure"];
  removal: Removal | undefined;
  /** Filled in by `withDetails`. */
  deniedHosts: DeniedHost[];
}

/** The states in which crew or an agent is at work on a run. */
export const UNDER_WAY: readonly RunState[] = ["preparing", "working", "verifying"];

export function pick<Name extends keyof RunView>(view: RunView, names: readonly Name[]): Pick<RunView, Name> {
  return Object.fromEntries(names.map((name) => [name, view[name]])) as Pick<RunView, Name>;
}

export function time(ms: number | undefined): string | undefined {
  return ms === undefined ? undefined : new Date(ms).toISOString();
}

export function viewRun(run: Run, { activeAt, waitingFor }: { activeAt?: number; waitingFor?: Reason } = {}): RunView {
  const { state, attempt, ticket } = run;
  const { messages, checking } = attempt;
  const { repository, worktree, head, change, delivery, removal } = checkoutOf(run);
  const settled = messages.findLast(({ state }) => state === "delivered" || state === "undelivered");
  return {
    ticket: ticket.identifier,
    title: ticket.title,
    url: ticket.url,
    run: run.name,
    revision: run.revision,
    state: shownState(state),
    outcome: standingRound(run)?.outcome,
    caveats: caveatsOf(run),
    reason: withCommands(state.reason, ticket.identifier),
    why: state.reason,
    waitingFor,
    canResume: canResume(run),
    canOverrule: offers(state.reason, "overrule"),
    needsPerson: needsPerson(run),
    question: questionOf(run),
    cause: causeOf(run),
    dialog: state.name === "needs-input" && state.dialog === true,
    cleanupBlocked: state.reason.code === "cleanup-blocked",
    ending: isIn(run, "cleaning-up", "done") || (isMerged(run) && isIn(run, "in-review")),
    agentOpen: attempt.launch && attempt.launch.phase !== "ending" && isLaunched(run),
    summary: attempt.summary,
    model: attempt.agent,
    host: run.host,
    repository,
    branch: worktree?.branch,
    worktree: worktree?.path,
    head,
    changedFiles: change?.files ?? [],
    overlaps: [],
    moreOverlaps: 0,
    pullRequest: delivery.pullRequest?.url,
    ci: delivery.pullRequest && ((delivery.pushed === head && delivery.ci) || "unknown"),
    unheard: delivery.unheard ?? [],
    round: lastRound(run)?.number ?? 0,
    rounds: checking.rounds.map((round) => ({ ...round, commit: commitOf(run, round) })),
    criteria: checking.criteria,
    spec: checking.spec,
    attempt: attempt.number,
    createdAt: new Date(run.createdAt).toISOString(),
    since: new Date(state.since).toISOString(),
    retryAt: time(retryAtOf(state)),
    lastActivityAt: time(activeAt),
    ports: run.ports,
    tokens: tokensUsed(run.usage),
    costUsd: costOf(run.usage),
    messages: messages
      .filter(({ state }) => state !== "delivered")
      .map(({ from, text, state }) => ({ from, text, state })),
    lostMessage: settled?.state === "undelivered" ? settled.text : undefined,
    exitCode: attempt.launch?.exitCode,
    lastFailure: attempt.lastFailure,
    removal,
    deniedHosts: [],
  };
}
