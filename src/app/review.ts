import { randomBytes } from "node:crypto";
import { CrewError } from "../domain/errors.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { freshChecking, type Verdict } from "../domain/round.ts";
import { baseOf, newRun, type Run, worktreeOf } from "../domain/run.ts";
import { freePortBlock } from "../jobs/ports.ts";
import { execOrThrow } from "../os/exec.ts";
import { tryLock } from "../os/lock.ts";
import { endProcesses } from "../os/processes.ts";
import { roleOf } from "../plan/rounds/team.ts";
import { collectJob, writeJob } from "../engine/actions/jobs.ts";
import type { Crew } from "../engine/crew.ts";
import { discardWorktree } from "../engine/jobs/gates.ts";
import { processToken, requireReady } from "./launch/confine.ts";
import { RunHandle } from "../engine/run-handle.ts";

const NO_TIME_LIMIT_MS = 2 ** 31 - 1;

async function runFor(crew: Crew, repository: string, branch: string, reviewer: string): Promise<Run> {
  const { worktrees } = await crew.site(LOCAL_HOST);
  const base = await worktrees.fetchBase(repository);
  const commit =
    (await crew.branches.resolve(repository, branch)) ??
    (await crew.branches.resolve(repository, `${base.remote}/${branch}`));
  if (commit === undefined) {
    throw new CrewError(`${repository} has no branch ${branch}`, {
      kind: "input",
      remedy: "Fetch it, or name the repository with --repo.",
    });
  }
  const change = await crew.branches.change(repository, base, commit);
  if (change.files.length === 0)
    throw new CrewError(`${branch} changes nothing from ${base.branch}`, { kind: "input" });

  const name = `review-${randomBytes(3).toString("hex")}`;
  const ticket = {
    id: name,
    identifier: name,
    title: `There is no ticket. Review the branch ${branch} by what its commits say.`,
    url: "",
  };
  const ports = await freePortBlock(
    crew.config.orchestrator.ports,
    crew.runs.list().runs.map((run) => run.ports),
    name,
  );
  const rounds = [{ number: 1, commit, at: Date.now(), verdicts: [] }];
  const checking = { ...freshChecking({ reviewer }), rounds };
  const run = newRun({ name, ticket, repository, host: LOCAL_HOST, model: reviewer, ports, checking }, Date.now());
  return {
    ...run,
    change,
    worktree: worktrees.locate(repository, name),
    base: { ...base, commit, settings: { ...base.settings, copy: [] } },
  };
}

/** Has the reviewer read one branch, as it would in a round, in a throw-away worktree and with no run on record. */
export async function reviewBranch(
  crew: Crew,
  repository: string,
  branch: string,
  agent: string | undefined,
  stop: AbortSignal,
): Promise<Verdict> {
  const site = await crew.site(LOCAL_HOST);
  await requireReady(site);
  const reviewer = agent ?? roleOf("reviewer", {}, crew.config)?.agent ?? crew.config.models.default;
  const run = await runFor(crew, repository, branch, reviewer);
  const handle = new RunHandle(
    { ...crew, runs: { ...crew.runs, get: () => run, save: (saved) => saved } },
    run.name,
    run.ticket,
  );
  const context = {
    handle,
    site,
    job: { id: 1, kind: "reviewer", at: Date.now() } as const,
    token: processToken(site, run.name),
  };
  stop.addEventListener("abort", () => endProcesses(site.host, context.token).catch(() => {}));
  // With no record, only the lock tells `crew reap` that the worktree is in use.
  const release = await tryLock(crew.runs.lockPath(run.name));
  await site.worktrees.create(worktreeOf(run), baseOf(run));
  try {
    const script = await writeJob(context);
    stop.throwIfAborted();
    await execOrThrow(
      site.host,
      { argv: ["/bin/sh", script], env: { CREW_RUN: context.token } },
      "The reviewer was stopped",
      { timeoutMs: NO_TIME_LIMIT_MS },
    );
    const { checking } = await collectJob(context);
    const verdict = checking?.rounds[0]?.verdicts[0];
    if (verdict === undefined) throw new CrewError(`The reviewer gave no verdict: ${checking?.misfires.reviewer?.[0]}`);
    return verdict;
  } finally {
    await Promise.all([endProcesses(site.host, context.token), site.egress.revoke(run.name)]);
    await discardWorktree(context, run).finally(release);
  }
}
