import { isIP } from "node:net";
import { denialCause, describeDenial } from "../domain/denial.ts";
import { explain } from "../domain/errors.ts";
import type { Journal } from "../domain/event.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import type { DeniedHost } from "../domain/sandbox.ts";
import { foreseeRefusal } from "../egress/foresee.ts";
import { isAllowed } from "../egress/rules.ts";
import { allowHost } from "../egress/user-list.ts";
import type { Crew } from "../engine/crew.ts";
import { deniedHostsOf } from "../engine/denied.ts";

const MAX_HOSTS_CHECKED = 10;

export type RunDenial = DeniedHost & { isHere: boolean };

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

export async function allDenials(crew: Crew): Promise<RunDenial[]> {
  const lists = crew.runs.list().runs.map(async ({ host, name }) => {
    const denials = await deniedHostsOf(crew, { host, run: name });
    return denials.map((denial) => ({ ...denial, isHere: host === LOCAL_HOST }));
  });
  return (await Promise.all(lists)).flat();
}

/** A line for each host under the rule that allowing does not help. Only names that a run asked for are looked up. */
export async function obstaclesTo(rule: string, denials: readonly RunDenial[], stateDir: string): Promise<string[]> {
  const covered = denials.filter(({ host }) => isAllowed(new Set([rule]), host)).slice(-MAX_HOSTS_CHECKED);
  const needsNoDns = isIP(rule) !== 0 || rule === "localhost";
  const unasked = covered.length === 0 && needsNoDns ? [{ host: rule, port: 443, reason: "", isHere: true }] : [];
  const lines = [...covered, ...unasked].map(async (denial) => {
    const cause = denialCause(denial);
    const recorded = cause === "unlisted" ? undefined : denial.reason;
    const canTellNow = denial.isHere && (denial.reason === "" || ["unlisted", "dns", "private"].includes(cause));
    const reason = canTellNow ? await foreseeRefusal(stateDir, denial.host) : recorded;
    return reason === undefined ? [] : [`Agents still cannot reach ${describeDenial({ ...denial, reason })}.`];
  });
  return [...new Set((await Promise.all(lines)).flat())];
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
