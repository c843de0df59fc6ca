import { CrewError } from "../../../domain/errors.ts";
import { isLaunched } from "../../../domain/run.ts";
import type { Crew } from "../../../engine/crew.ts";
import { keptDenials } from "../../../engine/denied.ts";
import { readScreen } from "../../../engine/output.ts";
import { findFinishedRun, findRun, noSuchRun } from "../../../engine/steer.ts";
import { currentView, type QueuedView, type RunView, viewRun } from "../../../app/view.ts";
import { lastLines } from "../../../os/text.ts";
import { runName } from "../../../plan/plan.ts";
import { parseTime } from "../../../text/time.ts";
import { renderBoard } from "../../terminal/board.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { renderRun } from "../../terminal/run.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

async function viewOne(crew: Crew, identifier: string): Promise<RunView | QueuedView> {
  const stored = findRun(crew, identifier);
  const { runs, queue } = await currentView(crew, stored?.name ?? runName(identifier));
  const [run] = runs;
  if (stored && run) {
    // An agent that has failed since the last pass still has its last words on the screen.
    if (!isLaunched(stored) || !["failed", "waiting"].includes(run.state)) return run;
    const screen = (await readScreen(await crew.site(run.host), run.run)) ?? "";
    return { ...run, lastFailure: { exitCode: run.exitCode, output: crew.redact(lastLines(screen, 60)) } };
  }
  const finished = findFinishedRun(crew, identifier);
  const view =
    queue.find(({ ticket }) => runName(ticket) === runName(identifier)) ??
    (finished && { ...viewRun(finished), deniedHosts: keptDenials(crew, finished) });
  if (view === undefined) throw noSuchRun(crew, identifier);
  return view;
}

async function showSummary(crew: Crew, since: number, json: boolean): Promise<void> {
  const [{ summarise }, { renderSummary }] = await Promise.all([
    import("../../../app/summary.ts"),
    import("../../terminal/summary.ts"),
  ]);
  const summary = await summarise(crew, since);
  if (json) printJson(summary);
  else print(renderSummary(summary));
}

interface Options {
  since?: string;
  all?: boolean;
  json?: boolean;
}

export const status: Handler<Options> = ([identifier], { since, all, json = false }) => {
  if (since !== undefined && identifier !== undefined) {
    const remedy = `\`crew journal --ticket ${identifier} --since ${since}\` shows what happened to one.`;
    throw new CrewError("--since sums up all runs, and takes no ticket", { kind: "input", remedy });
  }
  const from = since === undefined ? undefined : parseTime(since);
  return withCrew({ quiet: true, onlyLooks: true }, async (crew) => {
    if (from !== undefined) return void (await showSummary(crew, from, json));
    const view = identifier === undefined ? await currentView(crew) : await viewOne(crew, identifier);
    if (json) printJson(view);
    else if ("runs" in view) print(renderBoard(view, { all }));
    else if ("state" in view) print(renderRun(view));
    else say(`${view.ticket} has not started: ${view.reason}`);
    return 0;
  });
};
