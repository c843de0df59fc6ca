import { setTimeout as sleep } from "node:timers/promises";
import type { Crew } from "../../engine/crew.ts";
import { runOutput } from "../../engine/output.ts";
import { findFinishedRun, findRun, noSuchRun } from "../../engine/steer.ts";
import type { Run } from "../../model/run.ts";
import type { Handler } from "../command.ts";
import { print, printJson } from "../output.ts";
import { styled } from "../render/style.ts";
import { withCrew } from "../session.ts";

const FOLLOW_INTERVAL_MS = 500;

/** A screen scrolls and is redrawn, so what is new is the lines that it now holds more often than it did. */
function newLines(before: string, after: string): string[] {
  const counts = new Map<string, number>();
  for (const line of before.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  return after.split("\n").filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0 && line !== "";
  });
}

async function follow(crew: Crew, name: string, shown: string): Promise<void> {
  let before = shown;
  for (let run = crew.runs.get(name); run && run.state !== "done"; run = crew.runs.get(name)) {
    const { screen } = await runOutput(crew, run);
    for (const line of newLines(before, screen)) print(line);
    before = screen;
    await sleep(FOLLOW_INTERVAL_MS);
  }
}

function printOutput(run: Run, { install, screen }: { install: string; screen: string }): void {
  // The first launch's terminal shows the install step too.
  const sections = Object.entries({ Install: screen.includes(install) ? "" : install, Terminal: screen });
  for (const [heading, text] of sections) if (text !== "") print(`${styled("bold", `--- ${heading}`)}\n${text}`);
  if (install === "" && screen === "") print(`${run.ticket.identifier} has printed nothing.`);
}

export const logs: Handler<{ follow?: boolean; json?: boolean }> = ([identifier = ""], options) =>
  withCrew({ quiet: true }, async (crew) => {
    const run = findRun(crew, identifier) ?? findFinishedRun(crew, identifier);
    if (run === undefined) throw noSuchRun(crew, identifier);
    const output = await runOutput(crew, run);
    if (options.json) printJson(output);
    else printOutput(run, output);
    if (options.follow) await follow(crew, run.name, output.screen);
    return 0;
  });
