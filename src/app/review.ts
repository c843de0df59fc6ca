import { randomBytes } from "node:crypto";
import { badInput, CrewError, explain } from "../domain/errors.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { freshChecking, type Verdict } from "../domain/round.ts";
import { agentPlace, runPaths } from "../domain/run-paths.ts";
import { castRole } from "../engine/jobs/roles.ts";
import { verdictAnswer } from "../jobs/answers.ts";
import { SandboxJob } from "../jobs/job.ts";
import { freePortBlock } from "../jobs/ports.ts";
import { readRoleAnswer } from "../jobs/role.ts";
import { discardCheckout } from "../jobs/temporary.ts";
import { inWorktree, requireReady } from "../jobs/workspace.ts";
import { withLock } from "../os/lock.ts";
import { roleOf } from "../plan/rounds/team.ts";
import { addReviewUsage } from "../store/review-usage.ts";
import type { Crew } from "./crew.ts";

/** Has the reviewer read one branch, as it would in a round, in a temporary checkout. */
export async function reviewBranch(
  crew: Crew,
  repository: string,
  branch: string,
  agent: string | undefined,
  stop: AbortSignal,
): Promise<Verdict> {
  const { config, branches } = crew;
  const site = await crew.site(LOCAL_HOST);
  await requireReady(site);
  const base = await site.worktrees.fetchBase(repository);
  const commit =
    (await branches.resolve(repository, branch)) ?? (await branches.resolve(repository, `${base.remote}/${branch}`));
  if (commit === undefined) {
    const remedy = "Fetch it, or name the repository with --repo.";
    throw badInput(`${repository} has no branch ${branch}`, remedy);
  }
  const change = await branches.change(repository, base, commit);
  if (change.files.length === 0) throw badInput(`${branch} changes nothing from ${base.branch}`);

  const name = `review-${randomBytes(3).toString("hex")}`;
  const player = roleOf("reviewer", { reviewer: agent }, config) ?? { agent: config.models.default };
  const worktree = site.worktrees.locate(repository, name);
  const ports = await freePortBlock(config.orchestrator.ports, crew.runs.list().runs, name);
  const owner = { run: name, ticket: name, hosts: [], ports };
  const workspace = inWorktree(site, worktree, owner);
  // With no record, only the lock tells `crew reap` that the worktree is in use.
  return withLock(crew.runs.lockPath(name), async () => {
    await site.worktrees.create(worktree, { ...base, commit, settings: { ...base.settings, copy: [] } });
    try {
      const task = `There is no ticket. Review the branch ${branch} by what its commits say.`;
      const casting = { player, task, checking: freshChecking({}), judged: { ...change, repository }, sequence: 1 };
      const { hosts, ...step } = await castRole(crew, workspace, { role: "reviewer", ...casting });
      const results = await new SandboxJob({ ...workspace, owner: { ...owner, hosts } }, 1).run([step], { stop });
      if (stop.aborted) throw new CrewError("The reviewer was stopped");
      const read = await readRoleAnswer(await site.agent(player.agent), results(0), verdictAnswer, crew.redact);
      if ("answer" in read) return { role: "reviewer", ...read.answer };
      throw new CrewError(`The reviewer gave no verdict: ${read.failure}`);
    } finally {
      const place = agentPlace(runPaths(site.host.stateDir, name), "reviewer", worktree.path);
      await (await site.agent(player.agent))
        .usage(place)
        .then((rows) =>
          addReviewUsage(
            crew.stateDir,
            rows.map((row) => ({ ...row, role: "reviewer", ticket: `review of ${branch}` })),
          ),
        )
        .catch((error: unknown) => crew.log.warn(`The review's usage was not recorded: ${explain(error)}`));
      await site.egress.revoke(name);
      await discardCheckout(site, worktree);
    }
  });
}
