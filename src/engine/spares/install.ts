import { CrewError } from "../../domain/errors.ts";
import type { Site } from "../../domain/site.ts";
import type { SparePlace } from "../../domain/worktree.ts";
import { runInstall } from "../../jobs/install.ts";
import { jobToken } from "../../jobs/job.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { endProcesses } from "../../os/processes.ts";
import { inert, lastLines } from "../../os/text.ts";
import { type Crew, installOf } from "../crew.ts";

/** In place of a run's name. No ticket can have it. */
const NAME = "+spare";

/** That of the install's job, which all else that makes a spare shares. */
export function spareToken(site: Site): string {
  return jobToken(site, NAME, 0);
}

/** All that the config lets an install see. Only its digest is stored. */
export function installEnvironment({ config, buildSecrets }: Crew, { host, sandbox }: Site): string {
  const passed = config.sandbox.env.map((name) => host.env[name]);
  return JSON.stringify([sandbox.kind, config.sandbox, passed, buildSecrets]);
}

/** Ends whatever is making a spare, also for a crew process that was killed. */
export async function endMaking(site: Site): Promise<void> {
  await endProcesses(site.host, spareToken(site));
  await site.egress.revoke(NAME);
}

export async function installSpare(crew: Crew, site: Site, command: string, place: SparePlace): Promise<void> {
  const ports = await freePortBlock(crew.config.orchestrator.ports, crew.runs.list().runs, place.path);
  const workspace = {
    ...place,
    site,
    owner: { run: NAME, ticket: "spare", hosts: [], ports },
    access: () => place.access,
  };
  const { exitCode, words, output } = await runInstall(workspace, installOf(crew, command), { idle: true });
  if (exitCode === 0) return;
  const tail = lastLines(crew.redact(inert(output)).trim(), 5);
  throw new CrewError(`the install failed (${words})${tail && `: ${tail}`}`);
}
