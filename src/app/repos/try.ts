import { randomBytes } from "node:crypto";
import { allPass, type Check, trying } from "../../domain/check.ts";
import { badInput, CrewError } from "../../domain/errors.ts";
import { lacksTests, SECOND_INSTALL } from "../../domain/gates.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { GateResult } from "../../domain/round.ts";
import type { DeniedHost } from "../../domain/sandbox.ts";
import type { Site } from "../../domain/site.ts";
import { type Crew, installOf } from "../../engine/crew.ts";
import { type BaseTrial, storeBase } from "../../engine/jobs/base-results.ts";
import { gateSteps, readGateSteps } from "../../engine/jobs/gate-steps.ts";
import { SandboxJob } from "../../jobs/job.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { jobFiles } from "../../jobs/script.ts";
import { discardCheckout, makeCheckout, setUpSteps } from "../../jobs/temporary.ts";
import { inWorktree, requireReady } from "../../jobs/workspace.ts";
import { withLock } from "../../os/lock.ts";
import { shellCommand } from "../../os/shell.ts";
import { repositoryNamed } from "../../plan/repository.ts";
import { INSTALL_STEP } from "../../plan/rounds/gates.ts";
import { configuredGates } from "../../plan/rounds/team.ts";
import { denialCheck, gateCheck, missingProgram, secondInstallCheck } from "../../text/trial.ts";
import { keepTrial } from "./last-trial.ts";

export interface RepositoryTrial {
  repository: string;
  host: string;
  ok: boolean;
  checks: Check[];
}

interface Outcome {
  results: GateResult[];
  denied: DeniedHost[];
  warnings: string[];
}

/** The one that is named, or else all. */
export function repositoriesToTry({ config }: Crew, typed: string | undefined): readonly string[] {
  const { knownRepositories } = config.workspace;
  if (typed === undefined) return knownRepositories;
  const known = repositoryNamed(typed, knownRepositories);
  if (known !== undefined) return [known];
  throw badInput(
    `${typed} is not a known repository`,
    `Name one of ${knownRepositories.join(", ")}, or add it with \`crew repos add\`.`,
  );
}

export async function planTrial(crew: Crew, repository: string, host: string): Promise<BaseTrial> {
  const base = await (await crew.site(host)).worktrees.fetchBase(repository);
  return { repository, host, base, gates: configuredGates(repository, base.settings.gates, crew.config) };
}

export async function hasSomethingToTry(crew: Crew, repository: string): Promise<boolean> {
  const { base, gates } = await planTrial(crew, repository, LOCAL_HOST);
  return base.settings.install !== undefined || Object.keys(gates).length > 0;
}

/** In a clean checkout of the base, as a round's gates run. No shared install stands in for the real one. */
async function runOnBase(crew: Crew, site: Site, trial: BaseTrial, stop: AbortSignal): Promise<Outcome> {
  const { repository, base, gates } = trial;
  const { install, services } = base.settings;
  const name = `try-${randomBytes(3).toString("hex")}`;
  const worktree = site.worktrees.locate(repository, `${name}+base`);
  const ports = await freePortBlock(crew.config.orchestrator.ports, crew.runs.list().runs, name);
  const sharing = { base, config: { ...crew.config, installs: { maximumMegabytes: 0 } } };
  const workspace = { ...inWorktree(site, worktree, { run: name, ticket: name, hosts: [], ports }, sharing), services };
  // The install's output is wanted although it may hold secrets, so it lies with them, which on a runner is off the disk.
  const files = jobFiles(site.host, worktree.run, 1);
  const secretStep = jobFiles(site.host, name, 1).step;
  const job = new SandboxJob(workspace, 1, { ...files, step: secretStep, output: (step) => `${secretStep(step)}.out` });
  const setUp = setUpSteps(install === undefined ? undefined : installOf(crew, install));
  const steps = [...setUp.map((step) => ({ ...step, silent: false })), ...gateSteps(crew, gates)];
  // With no record, only the lock tells `crew reap` that the checkout is in use.
  return withLock(crew.runs.lockPath(name), async () => {
    try {
      const warnings = await makeCheckout(site, worktree, base);
      const results = await job.run(steps, { stop });
      stop.throwIfAborted();
      const readings = await readGateSteps(crew, results, { install, gates });
      storeBase(crew, trial, readings, name);
      const denied = site.sandbox.usesProxy ? await site.egress.denied(name) : [];
      return { results: readings.map(({ result }) => result), denied, warnings };
    } finally {
      await Promise.all([job.removeFiles(), site.egress.revoke(name)]);
      await discardCheckout(site, worktree);
    }
  });
}

async function findOutside({ host, sandbox }: Site, gate: GateResult): Promise<string | undefined> {
  const program = missingProgram(gate);
  if (program === undefined || sandbox.kind === "none") return undefined;
  const { stdout } = await host.exec({ ...shellCommand('readlink -f "$(command -v -- "$1")"', program), cwd: "/" });
  return stdout.startsWith("/") ? stdout.trim() : undefined;
}

async function describe(site: Site, { base, gates }: BaseTrial, outcome: Outcome): Promise<Check[]> {
  const { results, denied, warnings } = outcome;
  const { install } = base.settings;
  const checks: Check[] = [
    { name: "base", result: "pass", detail: `${base.remote}/${base.branch} at ${base.commit.slice(0, 7)}` },
  ];
  const remedy = "Put the file in the clone, or correct `copy` in .crew.yaml.";
  checks.push(...warnings.map((detail): Check => ({ name: "checkout", result: "warn", detail, remedy })));
  const installs = results[0]?.name !== INSTALL_STEP;
  if (installs) checks.push({ name: "install", result: "pass", detail: install ?? "none" });
  for (const gate of results) {
    if (gate.name === SECOND_INSTALL) {
      checks.push(secondInstallCheck(gate));
      continue;
    }
    const circumstances = { isInstall: !installs, hasInstall: install !== undefined, denied };
    const programOutside = await findOutside(site, gate);
    checks.push(gateCheck(installs ? `gate ${gate.name}` : "install", gate, { ...circumstances, programOutside }));
  }
  const names = Object.keys(gates);
  if (names.length === 0) {
    const remedy = "Work would be delivered unchecked. List the repository's checks under `gates` in .crew.yaml.";
    checks.push({ name: "gates", result: "warn", detail: "there are none", remedy });
  } else if (!installs) {
    checks.push({
      name: "gates",
      result: "warn",
      detail: `not run: ${names.join(", ")}`,
      remedy: "Mend the install first.",
    });
  }
  if (lacksTests(names)) {
    const remedy = "Work would be delivered untested. Add a `test` gate in .crew.yaml or gates.repositories.";
    checks.push({ name: "tests", result: "warn", detail: "no gate runs any", remedy });
  }
  return [...checks, ...denied.map((denial) => denialCheck(denial, allPass(checks)))];
}

/** Runs the repository's install and gates on its base, and keeps the result for doctor and for runs on that base. */
export async function tryRepository(
  crew: Crew,
  repository: string,
  host: string,
  stop: AbortSignal,
): Promise<RepositoryTrial> {
  let trial: BaseTrial | undefined;
  const found = await trying("set-up", async () => {
    const site = await crew.site(host);
    await requireReady(site);
    trial = await planTrial(crew, repository, host);
    return describe(site, trial, await runOnBase(crew, site, trial, stop));
  });
  if (stop.aborted) throw new CrewError(`Stopped, so nothing is known of ${repository}`);
  const checks = found.map((check) => ({ ...check, detail: crew.redact(check.detail) }));
  keepTrial(crew, { repository, host }, trial?.base, checks);
  return { repository, host, ok: allPass(checks), checks };
}
