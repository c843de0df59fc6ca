import { existsSync } from "node:fs";
import { join } from "node:path";
import { checkoutOf, isLaunched, type Run } from "../domain/run.ts";
import type { Site } from "../domain/site.ts";
import { launchFiles, recordsInMemory } from "../jobs/launch-script.ts";
import { type ReadParts, readRecording } from "../jobs/recording.ts";
import { placeOf } from "../jobs/workspace.ts";
import { listIfPresent, readIfPresent, replaceFile } from "../os/files.ts";
import { redactor } from "../os/secrets.ts";
import { inert, lastLines } from "../os/text.ts";
import type { Crew } from "./crew.ts";

const SCREEN_LINES = 2000;
const LOST = "[crew: the runner no longer has this launch's output, as after a restart, so it may have gone on]";

/** What one launch printed, masked and safe to show. */
export interface LaunchOutput {
  /** 0 for what an earlier version of crew kept, which was the last launch's alone. */
  sequence: number;
  install: string;
  agent: string;
}

type Part = "install" | "agent";

function keptPath(crew: Crew, run: Run, part: Part, sequence: number): string {
  const name = sequence > 0 ? `${part}-${sequence}.log` : { install: "install.log", agent: "screen.txt" }[part];
  return join(crew.runs.keepDir(run), name);
}

function keptSequences(crew: Crew, run: Run): number[] {
  const names = listIfPresent(crew.runs.keepDir(run));
  const sequences = names.flatMap((name) => /^(?:install|agent)-(\d+)\.log$/.exec(name)?.[1] ?? []).map(Number);
  return [...new Set([0, ...sequences])].sort((first, second) => first - second);
}

function masked(crew: Crew, text: string | undefined): string {
  return crew.redact(inert(text ?? "")).trimEnd();
}

function readKept(crew: Crew, run: Run, part: Part, sequence: number): string {
  return readIfPresent(keptPath(crew, run, part, sequence))?.trimEnd() ?? "";
}

export function readScreen(site: Site, run: string): Promise<string | undefined> {
  return site.terminal.capture(run, SCREEN_LINES).catch(() => undefined);
}

/** An agent can print its own login, which is in no variable of crew's. */
async function withoutLogin(site: Site, run: Run, text: string | undefined): Promise<string | undefined> {
  if (!text || checkoutOf(run).worktree === undefined) return text;
  const agent = await site.agent(run.attempt.agent).catch(() => undefined);
  const secrets = (await agent?.loginSecrets?.(placeOf(site, run)).catch(() => [])) ?? [];
  return secrets.length === 0 ? text : redactor(secrets)(text);
}

async function readLaunch(crew: Crew, site: Site, run: Run, known?: ReadParts): Promise<LaunchOutput> {
  const sequence = run.attempt.launch?.sequence ?? 0;
  const { recordings } = launchFiles(site.host, run.name, sequence);
  const [install, recorded] = await Promise.all([
    readRecording(site.host, recordings.install, known),
    readRecording(site.host, recordings.agent, known),
  ]);
  // An agent that an earlier version of crew started has only its screen.
  const agent =
    recorded ?? (run.attempt.launch?.startedAt === undefined ? undefined : await readScreen(site, run.name));
  return { sequence, install: masked(crew, install), agent: masked(crew, await withoutLogin(site, run, agent)) };
}

async function isRecordingLost({ host }: Site, { name, attempt: { launch } }: Run): Promise<boolean> {
  if (launch?.startedAt === undefined || launch.phase !== "ending" || !recordsInMemory(host)) return false;
  return (await host.read(launchFiles(host, name, launch.sequence).recordings.agent.path, { limit: 1 })) === undefined;
}

/** Copies what the launch printed from its host to the run's history. */
export async function keepOutput(crew: Crew, site: Site, run: Run): Promise<LaunchOutput> {
  const output = await readLaunch(crew, site, run);
  if (output.agent === "" && (await isRecordingLost(site, run))) {
    const copied = readKept(crew, run, "agent", output.sequence).replace(LOST, "");
    output.agent = `${copied.trimEnd()}\n${LOST}`.trimStart();
  }
  for (const part of ["install", "agent"] as const) {
    if (output[part] !== "") replaceFile(keptPath(crew, run, part, output.sequence), `${output[part]}\n`);
  }
  return output;
}

/** Gives a reader of all that a run's launches have printed, oldest first. Reading again costs only what is new. */
export function outputReader(crew: Crew): (run: Run) => Promise<LaunchOutput[]> {
  const launches = new Map<number, LaunchOutput>();
  const settled = new Set<number>();
  let live = { sequence: 0, parts: new Map() as ReadParts };
  return async (run) => {
    const current = isLaunched(run) && checkoutOf(run).worktree ? run.attempt.launch?.sequence : undefined;
    if (current !== undefined) {
      if (live.sequence !== current) live = { sequence: current, parts: new Map() };
      const site = await crew.site(run.host).catch(() => undefined);
      if (site) launches.set(current, await readLaunch(crew, site, run, live.parts));
    }
    // Read last, since the launch may have been put away meanwhile.
    for (const sequence of keptSequences(crew, run).filter((each) => !settled.has(each))) {
      // A copy that was made along the way is older than what was just read.
      if (sequence === current && run.attempt.launch?.copied && launches.get(current)?.agent) continue;
      const kept = (part: Part): string => masked(crew, readKept(crew, run, part, sequence));
      launches.set(sequence, { sequence, install: kept("install"), agent: kept("agent") });
      if (sequence !== current) settled.add(sequence);
    }
    return [...launches.values()]
      .filter(({ install, agent }) => install !== "" || agent !== "")
      .sort((first, second) => first.sequence - second.sequence);
  };
}

/** The end of the latest output, cheap enough to watch: the terminal while the launch lasts, else what was kept. */
export async function runOutput(crew: Crew, run: Run): Promise<{ install: string; screen: string }> {
  const site =
    isLaunched(run) && checkoutOf(run).worktree ? await crew.site(run.host).catch(() => undefined) : undefined;
  const [install, screen] = site
    ? await Promise.all([
        readRecording(site.host, launchFiles(site.host, run.name, 0).recordings.install),
        readScreen(site, run.name).then((text) => withoutLogin(site, run, text)),
      ])
    : [];
  const latest = (part: Part): string => {
    const sequence = keptSequences(crew, run).findLast((each) => existsSync(keptPath(crew, run, part, each)));
    return readKept(crew, run, part, sequence ?? 0);
  };
  // Masked before it is cut, since the cut could run through a secret.
  const shown = (live: string | undefined, part: Part): string =>
    lastLines(live === undefined ? latest(part) : masked(crew, live), SCREEN_LINES);
  return { install: shown(install, "install"), screen: shown(screen, "agent") };
}
