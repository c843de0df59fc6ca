import { allowHost } from "../egress/user-list.ts";
import { explain } from "../model/errors.ts";
import type { Journal } from "../model/event.ts";
import { LOCAL_HOST } from "../model/host.ts";
import type { Crew } from "./crew.ts";

/** Passes the allow-list to the runners that have runs. Gives a line for each that could not be told. */
export async function shareAllowList(crew: Crew): Promise<string[]> {
  const runners = new Set(
    crew.runs.list().runs.flatMap((run) => (run.worktree && run.host !== LOCAL_HOST ? run.host : [])),
  );
  const told = [...runners].map(async (name) => {
    try {
      const { sandbox, egress } = await crew.site(name);
      if (sandbox.usesProxy) await egress.refresh();
      return [];
    } catch (error) {
      return [`Agents on ${name} cannot reach it yet; allow it again once this is mended: ${explain(error)}`];
    }
  });
  return (await Promise.all(told)).flat();
}

/** Lets sandboxes reach a host, and journals that a person did. */
export async function allowAndRecord(
  journal: Journal,
  typed: string,
  options: Parameters<typeof allowHost>[1],
): Promise<ReturnType<typeof allowHost>> {
  const outcome = allowHost(typed, options);
  if (outcome.added && !options.dryRun) {
    journal.append({ type: "host.allowed", severity: "info", actor: "person", summary: `allowed ${outcome.rule}` });
    await journal.flush();
  }
  return outcome;
}
