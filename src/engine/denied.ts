import { rmSync } from "node:fs";
import { join } from "node:path";
import { denialCause, explainDenial } from "../domain/denial.ts";
import { checkoutOf, isLaunched, type Run } from "../domain/run.ts";
import type { DeniedHost } from "../domain/sandbox.ts";
import type { Site } from "../domain/site.ts";
import { readIfPresent, replaceFile } from "../os/files.ts";
import type { Crew } from "./crew.ts";

function keptPath(crew: Crew, run: Run): string {
  return join(crew.runs.keepDir(run), "denied.json");
}

function explained(denials: readonly DeniedHost[]): DeniedHost[] {
  return denials.map((denial) => ({ ...denial, cause: denialCause(denial), remedy: explainDenial(denial).remedy }));
}

/** Copies the proxy's list, which goes with the run's grant, to the run's history. It stops nothing if it fails. */
export async function keepDenials(crew: Crew, site: Site, run: Run): Promise<DeniedHost[]> {
  try {
    const denials = await site.egress.denied(run.name);
    if (denials.length === 0) rmSync(keptPath(crew, run), { force: true });
    else replaceFile(keptPath(crew, run), crew.redact(JSON.stringify(denials)), { durable: true });
    return denials;
  } catch (error) {
    crew.log.debug("the denied hosts could not be kept", { error: String(error) });
    return [];
  }
}

/** As they stood when the run's last launch or job ended. */
export function keptDenials(crew: Crew, run: Run): DeniedHost[] {
  return explained(JSON.parse(readIfPresent(keptPath(crew, run)) ?? "[]"));
}

/** The hosts that a run's sandboxes could not reach. */
export async function deniedHostsOf(crew: Crew, record: Run): Promise<DeniedHost[]> {
  const live =
    checkoutOf(record).worktree &&
    (await crew
      .site(record.host)
      .then((site) => site.egress.denied(record.name))
      .catch(() => undefined));
  const isCurrent = live !== undefined && (live.length > 0 || isLaunched(record) || record.attempt.jobs.length > 0);
  return isCurrent ? explained(live) : keptDenials(crew, record);
}
