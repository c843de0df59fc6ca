import { setTimeout as sleep } from "node:timers/promises";
import type { AgentReport, ObserveRequest } from "../../../domain/agent.ts";
import { readClosingMessage } from "../common/closing-message.ts";
import { WORKING } from "../common/hooked-activity.ts";
import { tagsIn } from "../common/launch-script.ts";
import { failedTurn, OUT_OF_QUOTA } from "../common/quota-stop.ts";
import { dialogOn, screenLines, showsBusy } from "../common/screen.ts";

/** A working agent's spinner or timer moves well within this. */
const QUIET_MS = 3000;
/** An agent that is still loading is quiet too. */
const START_MS = 15_000;
const MAX_WATCHES = 500;
/** The input box, and the hints and status lines around it. */
const FURNITURE =
  /^[>❯›→*]\s*$|type your message|add a follow-up|for shortcuts|shift\+tab|ctrl\+\w|context left|^~?\/\S+/i;
const REFUSED = /\bUNAUTHENTICATED\b|\boauth2: |^(Error: )?Authentication required/;
const EMPTY_BOX = /^[>❯›→*]\s*$|type your message|add a follow-up/i;

interface Watch {
  sequence: number;
  screen: string;
  since: number;
  /** Unknown until the screen has been seen to change. */
  changedAt: number | undefined;
  hasWorked: boolean;
  received: string[];
}

const watches = new Map<string, Watch>();

/** The text that has left the input box: what is above an empty one, or was there as a turn began. */
function submitted(screen: string, before = ""): string {
  if (showsBusy(screen) && !showsBusy(before)) return `${before}${screen}`;
  const lines = screenLines(screen);
  return lines
    .slice(
      0,
      Math.max(
        0,
        lines.findLastIndex((line) => EMPTY_BOX.test(line)),
      ),
    )
    .join("\n");
}

function look(key: string, sequence: number, screen: string): Watch {
  const known = watches.get(key);
  const before = known?.sequence === sequence ? known : undefined;
  if (before?.screen === screen) return before;
  const watch = {
    sequence,
    screen,
    since: Date.now(),
    changedAt: before && Date.now(),
    hasWorked: before?.hasWorked === true || showsBusy(screen),
    received: tagsIn(`${before?.received.slice(-1000).join("")}${submitted(screen, before?.screen)}`),
  };
  watches.delete(key);
  watches.set(key, watch);
  const [oldest = key] = watches.keys();
  if (watches.size > MAX_WATCHES) watches.delete(oldest);
  return watch;
}

/** What the agent said last, without the echo of what it was told. */
function closingText(screen: string, prompt: string): string {
  const told = prompt.replace(/\s+/g, " ");
  const lines = screenLines(screen);
  const sinceMessage = lines.slice(lines.findLastIndex((line) => tagsIn(line).length > 0) + 1);
  const isEcho = (line: string): boolean =>
    line !== "" && told.includes(line.replace(/^[>❯›]\s*/, "").replace(/\s+/g, " "));
  const box = sinceMessage.findIndex((line, index) => index >= sinceMessage.length - 8 && FURNITURE.test(line));
  const said = sinceMessage.slice(0, box < 0 ? undefined : box).filter((line) => !isEcho(line));
  return said.slice(-20).join("\n").trim();
}

/** Activity for an agent that has no hooks: a screen that stands still, with no busy marker, is a turn's end. */
export async function watchScreen(
  key: string,
  request: ObserveRequest,
  launch: { prompt: string; at: number },
): Promise<Omit<AgentReport, "sessionId"> & { hasWorked: boolean }> {
  const screen = await request.screen();
  if (request.unprompted && !showsBusy(screen ?? "")) {
    const activity = dialogOn(screen ?? "") ?? { kind: "finished", summary: "" };
    return { activity, activeAt: undefined, received: [], hasWorked: true };
  }
  if (!screen?.trim()) return { activity: WORKING, activeAt: undefined, received: [], hasWorked: false };
  let watch = look(key, request.sequence, screen);
  const mayRest = (): boolean => !showsBusy(watch.screen) && (watch.hasWorked || Date.now() - launch.at > START_MS);
  const quietFor = (): number => Date.now() - watch.since;
  // This process may look only once, and has no earlier screen to compare with.
  if (watch.changedAt === undefined && mayRest() && quietFor() < QUIET_MS && dialogOn(screen) === undefined) {
    await sleep(QUIET_MS - quietFor() + 10);
    watch = look(key, request.sequence, (await request.screen()) ?? "");
  }

  let activity = dialogOn(watch.screen) ?? WORKING;
  const rests = activity === WORKING && mayRest() && quietFor() >= QUIET_MS;
  if (rests) {
    const said = closingText(watch.screen, launch.prompt);
    const last = said.split("\n").slice(-5).join(" ");
    activity = OUT_OF_QUOTA.test(last) || REFUSED.test(last) ? failedTurn(last, watch.since) : readClosingMessage(said);
  }
  const hasWorked = watch.hasWorked || rests;
  const received = tagsIn(`${hasWorked ? launch.prompt : ""}${watch.received.join("")}`);
  // A screen also changes while the agent loads, which does not show that it took its prompt.
  const activeAt = hasWorked ? (watch.changedAt ?? (rests ? launch.at : undefined)) : undefined;
  return { activity, activeAt, received, hasWorked };
}
