import { CrewError } from "../../model/errors.ts";
import type { Job } from "../../model/round.ts";
import { isLaunched, type Launch, type Run, worktreeOf } from "../../model/run.ts";
import { agentPlace, runPaths } from "../../model/run-paths.ts";
import type { Site } from "../../model/site.ts";
import type { TerminalListing } from "../../model/terminal.ts";
import type { LaunchObservation, RunObservation } from "../../model/world.ts";
import { hasEnded, jobFiles } from "../jobs/script.ts";
import { launchFiles, parseNotes } from "../launch/script.ts";

interface Listed {
  askedAt: number;
  /** Undefined when the terminal did not answer. */
  listing: Promise<TerminalListing | undefined>;
  /** The command line of every shell; undefined when that could not be had. */
  shells?: Promise<string[] | undefined>;
}

export interface Freshness {
  /** An older listing of terminals is asked for again. */
  listedAfter: number;
  /** A terminal opened after this time is taken to be open, which spares a launch the listing. */
  trustOpenedAfter?: number;
}

/** A script that has been quiet for this long is looked for among the processes, in case it was killed. */
const QUIET_MS = 30_000;

const JOB_START_MS = 1000;

const lastListed = new WeakMap<Site, Listed>();

function listed(site: Site, after: number): Listed {
  const last = lastListed.get(site);
  if (last !== undefined && last.askedAt >= after) return last;
  const fresh = { askedAt: Date.now(), listing: site.terminal.list().catch(() => undefined) };
  lastListed.set(site, fresh);
  return fresh;
}

async function isScriptAlive(site: Site, at: Listed, script: string): Promise<boolean | undefined> {
  at.shells ??= site.host
    .exec({ argv: ["ps", "-A", "-ww", "-o", "args="] })
    .then(({ exitCode, stdout }) =>
      exitCode === 0 ? stdout.split("\n").filter((line) => /^\S*sh /.test(line)) : undefined,
    );
  // Only the end of the path that is plain ASCII, since ps may print the rest differently.
  const tail = /[ -~]*$/.exec(script)?.[0] ?? script;
  return (await at.shells)?.some((line) => line.trimEnd().endsWith(tail));
}

async function observeLaunch(site: Site, run: Run, launch: Launch, freshness: Freshness): Promise<LaunchObservation> {
  const files = launchFiles(site.host, run.name, launch.sequence);
  const trusted =
    launch.generation !== undefined && launch.at > (freshness.trustOpenedAfter ?? Number.POSITIVE_INFINITY);
  const at = trusted ? undefined : listed(site, Math.max(freshness.listedAfter, launch.at + 1));
  const listing = await at?.listing;
  const own = listing?.terminals.get(run.name);
  const agent = await site.agent(run.model).catch(() => undefined);
  const place = agentPlace(runPaths(site.host.stateDir, run.name), "developer", worktreeOf(run).path);
  const screen = (): Promise<string | undefined> => site.terminal.capture(run.name).catch(() => undefined);
  const observeAgent = (): ReturnType<NonNullable<typeof agent>["observe"]> | undefined =>
    launch.phase === "running"
      ? agent?.observe({ ...place, sequence: launch.sequence, paneTitle: own?.paneTitle, screen })
      : undefined;

  let terminal: LaunchObservation["terminal"] = trusted || own ? "open" : "unknown";
  const quiet = own !== undefined && Date.now() - Math.max(own.activeAt ?? 0, launch.at) > QUIET_MS;
  if (at && listing && (own === undefined || quiet)) {
    // A script that lives on is in a terminal server that this process cannot see, and must be left alone.
    const alive = await isScriptAlive(site, at, files.script);
    const byHand = own === undefined && launch.generation !== undefined && listing.generation === launch.generation;
    if (alive === false) terminal = byHand ? "closed" : "lost";
  }
  // Read last, so that a script that has just ended is seen to have exited, not to be lost.
  const [notes, report] = await Promise.all([site.host.read(files.notes), observeAgent()]);
  const signalled = agent?.interactive ? report?.activeAt : undefined;
  return {
    progress: parseNotes(notes?.content.toString() ?? ""),
    terminal,
    generation: listing?.generation,
    interactive: agent?.interactive ?? false,
    report,
    activeAt: signalled ?? own?.activeAt,
  };
}

async function observeJob(
  site: Site,
  run: Run,
  job: Job,
  { listedAfter }: Freshness,
): Promise<"running" | "ended" | "lost"> {
  const files = jobFiles(site.host, run.name, job.id);
  const ended = async (): Promise<boolean> => hasEnded((await site.host.read(files.notes))?.content.toString() ?? "");
  if (await ended()) return "ended";
  if (Date.now() - job.at < JOB_START_MS) return "running";
  const alive = await isScriptAlive(site, listed(site, Math.max(listedAfter, job.at + JOB_START_MS)), files.script);
  return alive !== false ? "running" : (await ended()) ? "ended" : "lost";
}

async function observeRun(site: Site, run: Run, freshness: Freshness): Promise<RunObservation> {
  const { launch, worktree } = run;
  const [jobs, fingerprint, observed] = await Promise.all([
    Promise.all(run.jobs.map(async (job) => [job.id, await observeJob(site, run, job, freshness)] as const)),
    worktree && run.worked && run.state !== "preparing" ? site.worktrees.fingerprint(worktree) : undefined,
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
