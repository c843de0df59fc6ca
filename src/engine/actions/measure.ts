import { type Agent, type AgentPlace, ROLES, type Role } from "../../domain/agent.ts";
import type { FileWrite } from "../../domain/host.ts";
import { worktreeOf } from "../../domain/run.ts";
import { agentPlace, runPaths } from "../../domain/run-paths.ts";
import { tallyNamePath, withReading } from "../../domain/usage.ts";
import type { RunHandle } from "../run-handle.ts";

function agentNamePath({ inputDir }: AgentPlace): string {
  return `${inputDir}/agent.name`;
}

/** Notes which agent works in a place, since a label or the config may name another by the time it is measured. */
export function agentNameFile(place: AgentPlace, name: string): FileWrite {
  return { path: agentNamePath(place), content: name };
}

/** Adds what a role has used to the run. `presumed` is its agent if none was noted. */
async function addUsage(
  handle: RunHandle,
  role: Role,
  presumed: string | undefined,
  beside?: (agent: Agent, place: AgentPlace) => Promise<void>,
): Promise<void> {
  const site = await handle.site();
  const place = agentPlace(runPaths(site.host.stateDir, handle.name), role, worktreeOf(handle.run).path);
  const text = async (path: string): Promise<string | undefined> => (await site.host.read(path))?.content.toString();
  const name = (await text(agentNamePath(place))) || presumed;
  if (name === undefined) return;
  const agent = await site.agent(name);
  const add = async (): Promise<void> => {
    const rows = await agent.usage(place);
    if (rows.length === 0) return;
    const source = await text(tallyNamePath(place));
    const reading = rows.map((row) => ({ ...row, role, source }));
    const usage = withReading(handle.run.usage, reading);
    if (JSON.stringify(usage) !== JSON.stringify(handle.run.usage)) handle.update({ usage });
  };
  // One's failure must not cut the other short.
  for (const outcome of await Promise.allSettled([add(), beside?.(agent, place)])) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
}

/** Adds what a role has used to the run. Its agent also gets to look after its login. */
export function measureRole(handle: RunHandle, role: Role, presumed: string | undefined): Promise<void> {
  return addUsage(handle, role, presumed, (agent, place) => agent.tend(place));
}

export async function measure(handle: RunHandle): Promise<void> {
  const measuredAt = Date.now();
  await measureRole(handle, "developer", handle.attempt.agent);
  handle.update({ measuredAt });
}

/** A failed reading stops nothing: totals are cumulative, so the next one makes up for it. */
export async function orLater(handle: RunHandle, reading: Promise<void> | undefined): Promise<void> {
  await reading?.catch((error: unknown) => handle.crew.log.debug("usage could not be read", { error: String(error) }));
}

/** The last reading, before the run's files go. */
export async function measureEveryRole(handle: RunHandle): Promise<void> {
  await Promise.all(ROLES.map((role) => orLater(handle, addUsage(handle, role, undefined))));
}
