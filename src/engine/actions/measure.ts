import { type AgentPlace, ROLES, type Role } from "../../domain/agent.ts";
import type { FileWrite } from "../../domain/host.ts";
import { tallyNamePath, withReading } from "../../domain/usage.ts";
import { placeOf } from "../../jobs/workspace.ts";
import type { RunHandle } from "../run-handle.ts";

function agentNamePath({ inputDir }: AgentPlace): string {
  return `${inputDir}/agent.name`;
}

/** Notes which agent works in a place, since a label or the config may name another by the time it is measured. */
export function agentNameFile(place: AgentPlace, name: string): FileWrite {
  return { path: agentNamePath(place), content: name };
}

/** Adds what a role has used to the run. Its agent, `presumed` if none was noted, also tends its login. */
export async function measureRole(
  handle: RunHandle,
  role: Role,
  presumed?: string,
  { tend = true } = {},
): Promise<void> {
  const site = await handle.site();
  const place = placeOf(site, handle.run, role);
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
  for (const outcome of await Promise.allSettled([add(), tend && agent.tend(place)])) {
    if (outcome.status === "rejected") throw outcome.reason;
  }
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
  await Promise.all(ROLES.map((role) => orLater(handle, measureRole(handle, role, undefined, { tend: false }))));
}
