import type { Activity, AgentReport, ObserveRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import { clip, readClosingMessage } from "./closing-message.ts";
import { type Fields, fields, list, text } from "./json.ts";
import { dialogOn, showsBusy, showsInput, showsInterruption } from "./screen.ts";
import { readSignal, readSignals, type Signal, type Signals } from "./signals.ts";

/** A hook fires before the screen and the title catch up. */
export const SETTLE_MS = 2000;
/** A task that ends wakes the agent, but a dev server never ends. */
const BACKGROUND_PATIENCE_MS = 5 * 60_000;
export const WORKING: Activity = { kind: "working" };
export const INTERRUPTED: Activity = {
  kind: "asking",
  question: "The agent was interrupted and waits to be told what to do.",
  dialog: false,
};

/** What differs between the agents that have hooks. */
export interface HookDialect {
  busyTitle: RegExp;
  /** For an agent with no hook for Esc. */
  idleTitle?: RegExp;
  /** Found in a transcript that can be resumed. */
  conversation: string;
  /** How the turn failed, if it did. */
  failure(turn: Signal, transcript: string | undefined, request: ObserveRequest): Promise<Activity | undefined>;
  /** Why the login could not be refreshed. */
  loginProblem(): Promise<string | undefined>;
}

function describeRequest(payload: Fields): string {
  const input = fields(payload.tool_input);
  const questions = list(input.questions)
    .map(fields)
    .flatMap(({ question, options }) => [
      text(question),
      ...list(options).map((one) => `- ${text(fields(one).label)}`),
    ]);
  if (questions.length > 0) return clip(questions.join("\n"));
  const subject = text(input.command) ?? text(input.file_path) ?? text(input.plan) ?? "";
  return clip(`May the agent use ${text(payload.tool_name) ?? "a tool"}? ${subject}`);
}

function endedTurn({ payload, at }: Signal): Activity {
  const closing = readClosingMessage(text(payload.last_assistant_message) ?? "");
  const running = list(payload.background_tasks).some(
    (task) => !/^(completed|failed|killed|stopped)$/.test(text(fields(task).status) ?? ""),
  );
  return running && closing.kind === "finished" && Math.abs(Date.now() - at) < BACKGROUND_PATIENCE_MS
    ? WORKING
    : closing;
}

/** An agent whose login ran out only knows that it was refused, so the failed refresh is said first. */
export function afterLoginProblem(problem: string | undefined, message: string): Activity {
  return { kind: "errored", message: [problem, message].filter(Boolean).join(" The agent said: ") };
}

async function activityOf(request: ObserveRequest, dialect: HookDialect, signals: Signals): Promise<Activity> {
  const { turn, pulseAt, session } = signals;
  const busy = dialect.busyTitle.test(request.paneTitle ?? "");
  // A time that is yet to come shows that the clock was set back.
  const fresh = Math.abs(Date.now() - Math.max(turn?.at ?? 0, pulseAt)) < SETTLE_MS;
  // Esc before the model's first word leaves no notice, only the message back in the input box.
  const atRest = (screen: string): boolean =>
    showsInterruption(screen) || (showsInput(screen) && dialect.idleTitle?.test(request.paneTitle ?? "") === true);
  const midTurn = (screen: string): Activity => (!busy && !showsBusy(screen) && atRest(screen) ? INTERRUPTED : WORKING);

  if (turn?.event === "PermissionRequest" && turn.at >= pulseAt) {
    // No hook says that a dialog was answered or dismissed.
    const screen = fresh ? undefined : await request.screen();
    if (screen === undefined || !(showsInput(screen) || showsBusy(screen))) {
      return { kind: "asking", question: describeRequest(turn.payload), dialog: true };
    }
    return midTurn(screen);
  }
  // Also after a Stop: one of the user's own hooks can send the agent back to work.
  if (busy) return WORKING;
  if (turn?.event === "Stop") return endedTurn(turn);
  if (turn?.event === "Interrupt") return INTERRUPTED;
  const failure = turn && (await dialect.failure(turn, session?.transcript, request));
  if (failure?.kind === "errored") return afterLoginProblem(await dialect.loginProblem(), failure.message);
  if (failure !== undefined) return failure;
  if (fresh) return WORKING;

  const screen = (await request.screen()) ?? "";
  const beforeTurn: Activity = request.unprompted ? { kind: "finished", summary: "" } : WORKING;
  return dialogOn(screen) ?? (turn === undefined ? beforeTurn : midTurn(screen));
}

export function hookedObserver(host: Host, dialect: HookDialect): (request: ObserveRequest) => Promise<AgentReport> {
  return async (request) => {
    const signals = await readSignals(host, request);
    const { session, turn, pulseAt, received } = signals;
    const within = request.stateDir;
    const [activity, transcript] = await Promise.all([
      activityOf(request, dialect, signals),
      session && host.read(session.transcript, { within, limit: 16_384 }),
    ]);
    // A turn that ended between the reading of the signals and of the screen only looks interrupted.
    const overtaken = activity === INTERRUPTED && (await readSignal(host, request, "turn"))?.at !== turn?.at;
    // What comes before the first message is small, unless it quotes that message.
    const resumable =
      transcript !== undefined &&
      (transcript.size > transcript.content.length || transcript.content.includes(dialect.conversation));
    // An idle agent also writes to its transcript, which is no progress.
    const writtenAt = activity.kind === "working" ? (transcript?.modifiedAt ?? 0) : 0;
    const activeAt = Math.max(turn?.at ?? 0, pulseAt, writtenAt);
    return {
      activity: overtaken ? WORKING : activity,
      activeAt: activeAt === 0 ? undefined : Math.floor(Math.min(activeAt, Date.now())),
      sessionId: resumable ? session?.id : undefined,
      received,
    };
  };
}
