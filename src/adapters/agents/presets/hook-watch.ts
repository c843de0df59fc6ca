import type { Activity, AgentReport, AgentRequest, ObserveRequest } from "../../../domain/agent.ts";
import type { FileSlice, Host } from "../../../domain/host.ts";
import { decodeText } from "../../../os/text.ts";
import { SETTLE_MS, WORKING } from "../common/hooked-activity.ts";
import { type Fields, parseLines, text } from "../common/json.ts";
import { OUT_OF_QUOTA, quotaStop } from "../common/quota-stop.ts";
import { dialogOn } from "../common/screen.ts";
import { readSignals } from "../common/signals.ts";
import type { Hooks } from "./preset.ts";

const TAIL_BYTES = 64 * 1024;
/** For when one long line, such as Gemini CLI's rewrite of its history, fills the usual tail. */
const LONG_TAIL_BYTES = 16 * 1024 * 1024;

async function readTail(
  host: Host,
  path: string,
  within: string,
  bytes = TAIL_BYTES,
): Promise<(FileSlice & { lines: Fields[] }) | undefined> {
  const file = await host.read(path, { within, offset: -bytes, limit: bytes });
  return file && { ...file, lines: parseLines(decodeText(file.content)) };
}

/** A dialog that no hook reports. Gemini CLI shows its usage limit in one. */
function dialog(screen: string, shownAt: number): Activity | undefined {
  const found = dialogOn(screen);
  return found?.kind === "asking" && OUT_OF_QUOTA.test(found.question) ? quotaStop(found.question, shownAt) : found;
}

/** Activity for a preset that has hooks. Nothing that it says, and no message's arrival, is read from its screen. */
export async function watchHooks(
  host: Host,
  hooks: Hooks,
  request: ObserveRequest,
  launchedAt: number,
): Promise<AgentReport> {
  const { turn, session, received } = await readSignals(
    host,
    request,
    (said) => hooks.sessionOf?.(said, request) ?? said,
  );
  const tail = session && (await readTail(host, session.transcript, request.stateDir));
  const lines = tail?.lines.filter(({ timestamp }) => Date.parse(text(timestamp) ?? "") >= Math.floor(launchedAt));
  const reading = turn === undefined ? { isDeaf: true } : hooks.readTurn(turn, lines ?? []);
  // An idle agent also writes to its transcript, which is no progress.
  const activeAt = turn && Math.max(turn.at, reading.activity ? 0 : (tail?.modifiedAt ?? 0));
  const isFresh = Math.abs(Date.now() - (activeAt ?? launchedAt)) < SETTLE_MS;
  const activity =
    reading.activity ??
    (isFresh ? undefined : dialog((await request.screen()) ?? "", activeAt ?? launchedAt)) ??
    (request.unprompted && turn === undefined ? { kind: "finished", summary: "" } : WORKING);
  return {
    activity,
    activeAt: activeAt && Math.floor(Math.min(activeAt, Date.now())),
    // Once seen, it is kept in the run's record.
    sessionId: tail?.content.includes(hooks.conversation) ? session?.id : undefined,
    received: [...new Set([...received, ...(reading.received ?? [])])],
    ...(activity === WORKING && reading.isDeaf && { isDeaf: true }),
  };
}

/** What the last launch was told, and has dropped from the conversation that this one continues. */
export async function forgottenMessage(host: Host, hooks: Hooks, request: AgentRequest): Promise<string | undefined> {
  if (hooks.forgotten === undefined || request.sessionId === undefined) return undefined;
  const { session } = await readSignals(host, { ...request, sequence: request.sequence - 1 });
  const tail = session && (await readTail(host, session.transcript, request.stateDir, LONG_TAIL_BYTES));
  return tail && hooks.forgotten(tail.lines);
}
