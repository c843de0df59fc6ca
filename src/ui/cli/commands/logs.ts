import { setTimeout as sleep } from "node:timers/promises";
import { anyRun, type LaunchOutput, latest, outputReader } from "../../../app/runs.ts";
import { badInput } from "../../../domain/errors.ts";
import { isIn, type Run } from "../../../domain/run.ts";
import { shownState } from "../../../domain/state.ts";
import { lastLines } from "../../../os/text.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { styled } from "../../terminal/style.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

const FOLLOW_INTERVAL_MS = 500;

interface Options {
  follow?: boolean;
  lines?: string;
  only?: "install" | "terminal" | "gates";
  json?: boolean;
}

interface Output {
  launches: LaunchOutput[];
  /** Of the last round that ran any. */
  gates: { round: number; name: string; passed: boolean; ending: string; output: string }[];
}

function lineCount(text: string | undefined): number {
  if (text === undefined) return Number.POSITIVE_INFINITY;
  if (/^[1-9]\d*$/.test(text)) return Number(text);
  throw badInput(`--lines takes a whole number above 0, not "${text}"`);
}

function select(launches: LaunchOutput[], run: Run, only: Options["only"], lines: number): Output {
  const round = run.attempt.checking.rounds.findLast(({ gates }) => gates !== undefined);
  const wanted = (part: Options["only"]): boolean => (only ?? part) === part;
  return {
    launches: launches.map(({ sequence, install, agent }) => ({
      sequence,
      install: wanted("install") ? lastLines(install, lines) : "",
      agent: wanted("terminal") ? lastLines(agent, lines) : "",
    })),
    gates: (wanted("gates") ? (round?.gates ?? []) : []).map(({ name, passed, ending, output }) => {
      return { round: round?.number ?? 0, name, passed, ending, output: lastLines(output, lines) };
    }),
  };
}

/** Text by heading. */
function sections({ launches, gates }: Output): Map<string, string> {
  const parts = launches.flatMap(({ sequence, install, agent }) => {
    const which = sequence > 1 ? `, launch ${sequence}` : "";
    return Object.entries({ [`Install${which}`]: install, [`Terminal${which}`]: agent });
  });
  const gateParts = gates.map(({ round, name, passed, ending, output }): [string, string] => [
    `Gate ${name}, round ${round}: ${passed ? "passed" : `failed (${ending})`}`,
    output || "(no output)",
  ]);
  return new Map([...parts.filter(([, text]) => text !== ""), ...gateParts]);
}

/** A screen scrolls and is redrawn, so what is new is the lines that it now holds more often than it did. */
function newLines(before: string, after: string): string {
  const counts = new Map<string, number>();
  for (const line of before.split("\n")) counts.set(line, (counts.get(line) ?? 0) + 1);
  const fresh = after.split("\n").filter((line) => {
    const left = counts.get(line) ?? 0;
    counts.set(line, left - 1);
    return left <= 0 && line !== "";
  });
  return fresh.join("\n");
}

export const logs: Handler<Options> = ([identifier = ""], { follow, lines, only, json }) =>
  withCrew({ quiet: true, onlyLooks: true }, async (crew) => {
    const count = lineCount(lines);
    let run = anyRun(crew, identifier);
    const read = outputReader(crew);
    if (json) {
      const { launches, gates } = select(await read(run), run, only, count);
      const all = (part: "install" | "agent"): string =>
        lastLines(launches.flatMap((launch) => launch[part] || []).join("\n"), count);
      printJson({ install: all("install"), screen: all("agent"), launches, gates });
      return 0;
    }

    let lastHeading: string | undefined;
    function show(heading: string, text: string): void {
      if (heading !== lastHeading) print(styled("bold", `--- ${heading}`));
      lastHeading = heading;
      print(text);
    }
    const whole = async (current: Run): Promise<Map<string, string>> =>
      sections(select(await read(current), current, only, Number.POSITIVE_INFINITY));
    const shown = await whole(run);
    for (const [heading, text] of shown) show(heading, lastLines(text, count));
    if (shown.size === 0)
      say(`${run.ticket.identifier} has no ${only ? `${only} ` : ""}output. It is ${shownState(run.state)}.`);
    if (!follow) return 0;

    while (!isIn(run, "done")) {
      await sleep(FOLLOW_INTERVAL_MS);
      run = latest(crew, run);
      for (const [heading, text] of await whole(run)) {
        if (text === shown.get(heading)) continue;
        const fresh = newLines(shown.get(heading) ?? "", text);
        if (fresh !== "") show(heading, fresh);
        shown.set(heading, text);
      }
    }
    say("--- The run has ended.");
  });
