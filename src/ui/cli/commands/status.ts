import type { Crew } from "../../../app/crew.ts";
import { currentView, viewTicket } from "../../../app/view.ts";
import { badInput } from "../../../domain/errors.ts";
import { parseTime } from "../../../text/time.ts";
import { renderBoard } from "../../terminal/board.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { renderRun } from "../../terminal/run.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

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
    throw badInput(
      "--since sums up all runs, and takes no ticket",
      `\`crew journal --ticket ${identifier} --since ${since}\` shows what happened to one.`,
    );
  }
  const from = since === undefined ? undefined : parseTime(since);
  return withCrew({ quiet: true, onlyLooks: true }, async (crew) => {
    if (from !== undefined) return void (await showSummary(crew, from, json));
    const view = identifier === undefined ? await currentView(crew) : await viewTicket(crew, identifier);
    if (json) printJson(view);
    else if ("runs" in view) print(renderBoard(view, { all }));
    else if ("state" in view) print(renderRun(view));
    else say(`${view.ticket} has not started: ${view.reason}`);
  });
};
