import { isIP } from "node:net";
import { hostname } from "node:os";
import { denialCause, describeDenial } from "../../domain/denial.ts";
import { explain } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { because } from "../../domain/reason.ts";
import { checkoutOf, type Run } from "../../domain/run.ts";
import type { DeniedHost } from "../../domain/sandbox.ts";
import { foreseeRefusal } from "../../egress/foresee.ts";
import { isAllowed } from "../../egress/rules.ts";
import { allowHost } from "../../egress/user-list.ts";
import type { Crew } from "../../engine/crew.ts";
import { deniedHostsOf } from "../../engine/denied.ts";
import { openJournal } from "../../store/journal/journal.ts";
import { openRunStore } from "../../store/runs.ts";
import { localHost } from "../../wiring.ts";
import { noteCommand, type Outcome, type Request } from "./command.ts";

const MAX_HOSTS_CHECKED = 10;

type RunDenial = DeniedHost & { isHere: boolean };

/** Passes the allow-list to the runners that have runs. Gives a line for each that could not be told. */
async function shareAllowList(crew: Crew): Promise<string[]> {
  const runners = new Set(
    crew.runs.list().runs.flatMap((run) => (checkoutOf(run).worktree && run.host !== LOCAL_HOST ? run.host : [])),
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

async function allDenials(crew: Crew, runs: readonly Run[]): Promise<RunDenial[]> {
  const lists = runs.map(async (run) => {
    const denials = await deniedHostsOf(crew, run);
    return denials.map((denial) => ({ ...denial, isHere: run.host === LOCAL_HOST }));
  });
  return (await Promise.all(lists)).flat();
}

/** A line for each host under the rule that allowing does not help. Only names that a run asked for are looked up. */
async function obstaclesTo(rule: string, denials: readonly RunDenial[], stateDir: string): Promise<string[]> {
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

/** `open` is called only when there are runs, and only a runner cannot do without it. */
export async function allow(
  { stateDir, journal, runs: store }: Pick<Crew, "stateDir" | "journal" | "runs">,
  open: () => Promise<Crew>,
  host: string,
  { dryRun = false }: Pick<Request, "dryRun">,
): Promise<Outcome> {
  const { rule, file, added } = allowHost(host, { dryRun });
  if (dryRun && added) return { reason: because("dry-run", `${rule} would be added to ${file}.`) };
  if (added) journal.append({ type: "host.allowed", severity: "info", actor: "person", summary: `allowed ${rule}` });
  const { runs } = store.list();
  const [untold, denials] = await Promise.all([
    !dryRun && runs.some((run) => run.host !== LOCAL_HOST) ? open().then(shareAllowList) : [],
    runs.length > 0
      ? open()
          .then((crew) => allDenials(crew, runs))
          .catch(() => [])
      : [],
  ]);
  const notes = [...untold, ...(await obstaclesTo(rule, denials, stateDir))];
  const effect = notes.length === 0 ? " The rule holds at once, for running agents too." : "";
  const words = added ? `Added ${rule} to ${file}.${effect}` : `${rule} is already in ${file}.`;
  return { reason: because("allowed", words), notes, failed: notes.length > 0 };
}

/** For the command line, where the config may not exist yet, or may be broken. */
export async function allowWithoutCrew(open: () => Promise<Crew>, host: string, dryRun = false): Promise<Outcome> {
  const { stateDir, user } = localHost();
  const journal = openJournal(stateDir, { redact: (text) => text });
  const outcome = await allow({ stateDir, journal, runs: openRunStore(stateDir) }, open, host, { dryRun });
  if (!dryRun) noteCommand(journal, "allow", { via: "cli", name: `${user}@${hostname()}` }, outcome);
  await journal.flush();
  return outcome;
}
