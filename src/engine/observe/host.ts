import type { AgentReport } from "../../domain/agent.ts";
import type { Launch } from "../../domain/attempt.ts";
import { CrewError } from "../../domain/errors.ts";
import type { Job } from "../../domain/round.ts";
import { checkoutOf, isIn, isLaunched, isTurnOver, type Run } from "../../domain/run.ts";
import type { Site } from "../../domain/site.ts";
import type { TerminalListing } from "../../domain/terminal.ts";
import type { LaunchObservation, RunObservation } from "../../domain/world.ts";
import { launchFiles, parseNotes, recordsInMemory } from "../../jobs/launch-script.ts";
import { readRecording } from "../../jobs/recording.ts";
import { hasEnded, jobFiles } from "../../jobs/script.ts";
import { placeOf } from "../../jobs/workspace.ts";
import { runningScripts } from "../../os/processes.ts";
import { closingQuestion } from "../../plan/last-words.ts";
import { nextMessage } from "../../plan/messages.ts";
import { recent } from "../recent.ts";

export interface Freshness {
  /** An older listing of terminals is asked for again. */
  listedAfter: number;
  /** A terminal opened after this time is taken to be open, which spares a launch the listing. */
  trustOpenedAfter?: number;
}

/** A script that has been quiet for this long is looked for among the processes, in case it was killed. */
const QUIET_MS = 30_000;

const JOB_START_MS = 1000;
const REOPENING_MS = 5000;

/** Undefined when the terminal does not answer. */
export const listTerminals = recent(
  (site: Site): Promise<TerminalListing | undefined> => site.terminal.list().catch(() => undefined),
);

const listShells = recent((site: Site) => runningScripts(site.host));

async function isScriptAlive(site: Site, script: string, after: number): Promise<boolean | undefined> {
  // Only the end of the path that is plain ASCII, since ps may print the rest differently.
  const tail = /[ -~]*$/.exec(script)?.[0] ?? script;
  return (await listShells(site, after))?.some((line) => line.trimEnd().endsWith(tail));
}

/** Says whether a plain agent ended on a question, but not its words, which nothing here can mask. */
function withClosingQuestion(report: AgentReport, output: string | undefined): AgentReport {
  if (closingQuestion(output ?? "") === undefined) return report;
  return { ...report, activity: { kind: "asking", question: "", dialog: false } };
}

/** An agent with no prompt gives no sign that it is ready for keys, so it is given time to start. */
function readyAt({ at }: Launch): number | undefined {
  return Date.now() - at > REOPENING_MS ? at : undefined;
}

async function observeLaunch(site: Site, run: Run, launch: Launch, freshness: Freshness): Promise<LaunchObservation> {
  const files = launchFiles(site.host, run.name, launch.sequence);
  const trusted =
    launch.generation !== undefined && launch.at > (freshness.trustOpenedAfter ?? Number.POSITIVE_INFINITY);
  const after = Math.max(freshness.listedAfter, launch.at + 1);
  const listing = trusted ? undefined : await listTerminals(site, after);
  const own = listing?.terminals.get(run.name);
  const agent = await site.agent(run.attempt.agent).catch(() => undefined);
  const place = placeOf(site, run);
  // The run begins its turn a moment before the message that prompts the agent is typed.
  const unprompted = launch.reopened === true && (isTurnOver(run) || nextMessage(run) !== undefined);
  const screen = (): Promise<string | undefined> => site.terminal.capture(run.name).catch(() => undefined);
  const observeAgent = (): ReturnType<NonNullable<typeof agent>["observe"]> | undefined =>
    launch.phase === "running"
      ? agent?.observe({ ...place, sequence: launch.sequence, unprompted, paneTitle: own?.paneTitle, screen })
      : undefined;

  let terminal: LaunchObservation["terminal"] = trusted || own ? "open" : "unknown";
  const quiet = own !== undefined && Date.now() - Math.max(own.activeAt ?? 0, launch.at) > QUIET_MS;
  if (listing && (own === undefined || quiet)) {
    // Listing the processes is costly, so an older list will do to show that a quiet script lives.
    const livedLately = quiet && (await isScriptAlive(site, files.script, Date.now() - QUIET_MS));
    // A script that lives on is in a terminal server that this process cannot see, and must be left alone.
    const alive = livedLately || (await isScriptAlive(site, files.script, after));
    const byHand = own === undefined && launch.generation !== undefined && listing.generation === launch.generation;
    if (alive === false) terminal = byHand ? "closed" : "lost";
  }
  // Read last, so that a script that has just ended is seen to have exited, not to be lost.
  const [notes, report] = await Promise.all([site.host.read(files.notes), observeAgent()]);
  const signalled = agent?.interactive ? report?.activeAt : undefined;
  const progress = parseNotes(notes?.content.toString() ?? "");
  const endedSilently = progress.exitCode === 0 && !agent?.interactive && report?.activity.kind === "working";
  return {
    progress,
    terminal,
    generation: listing?.generation,
    windowLost: own?.windowLost,
    outputInMemory: recordsInMemory(site.host),
    interactive: agent?.interactive ?? false,
    report: endedSilently
      ? withClosingQuestion(report, (await readRecording(site.host, files.recordings.agent)) ?? (await screen()))
      : report,
    activeAt: signalled ?? (launch.reopened ? readyAt(launch) : own?.activeAt),
  };
}

async function observeJob(site: Site, run: Run, job: Job, listedAfter: number): Promise<"running" | "ended" | "lost"> {
  const files = jobFiles(site.host, run.name, job.id);
  const ended = async (): Promise<boolean> => hasEnded((await site.host.read(files.notes))?.content.toString() ?? "");
  if (await ended()) return "ended";
  if (Date.now() - job.at < JOB_START_MS) return "running";
  const alive = await isScriptAlive(site, files.script, Math.max(listedAfter, job.at + JOB_START_MS));
  return alive !== false ? "running" : (await ended()) ? "ended" : "lost";
}

async function observeRun(site: Site, run: Run, freshness: Freshness): Promise<RunObservation> {
  const { launch } = run.attempt;
  const { worktree, worked } = checkoutOf(run);
  const { listedAfter } = freshness;
  const [jobs, fingerprint, observed] = await Promise.all([
    Promise.all(run.attempt.jobs.map(async (job) => [job.id, await observeJob(site, run, job, listedAfter)] as const)),
    worktree && worked && !isIn(run, "preparing") ? site.worktrees.fingerprint(worktree) : undefined,
    launch && isLaunched(run) && launch.phase !== "ending" ? observeLaunch(site, run, launch, freshness) : undefined,
  ]);
  return { revision: run.revision, fingerprint, launch: observed, jobs: new Map(jobs) };
}

/** What one host shows of its runs. Rejects only when the host does not answer; a run that cannot be read is unknown. */
export async function observeHost(
  site: Site,
  runs: readonly Run[],
  freshness: Freshness,
): Promise<Map<string, RunObservation>> {
  const entries = runs.map(async (run): Promise<[string, RunObservation]> => {
    const observation = await observeRun(site, run, freshness).catch((error: unknown) => {
      if (error instanceof CrewError && error.kind === "unavailable") throw error;
      return { revision: run.revision, fingerprint: undefined, launch: undefined, jobs: new Map() };
    });
    return [run.name, observation];
  });
  return new Map(await Promise.all(entries));
}
