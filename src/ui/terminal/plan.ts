import type { Action } from "../../domain/action.ts";
import type { RunPatch } from "../../domain/run.ts";
import type { Pass } from "../../engine/loop.ts";
import { table } from "./table.ts";

export function describePatch({ state, reason, cleanup, messages }: RunPatch): string | undefined {
  if (cleanup === "requested") return `clean up, saving whatever the remote lacks: ${reason}`;
  if (state !== undefined) return reason ? `become ${state}: ${reason}` : `become ${state}`;
  return messages?.some((message) => message.state === "queued") ? "queue a message" : undefined;
}

/** Undefined for bookkeeping. */
function describe(action: Action): string | undefined {
  switch (action.type) {
    case "start": {
      const where = action.host === "local" ? "" : ` on ${action.host}`;
      return [`start ${action.model} in ${action.repository}${where}`, ...action.warnings].join("; ");
    }
    case "admit":
    case "change":
      return describePatch(action.patch);
    case "prepare":
      return "launch its agent";
    case "deliver":
      return "send a message";
    case "inspect":
      return "check its work";
    case "catch-up":
      return "bring in what others have pushed to its branch";
    case "start-job":
      return `run the ${action.kind}`;
    case "publish":
      return `push ${action.commit.slice(0, 7)} and open or update its pull request`;
    case "relay":
      return "pass the pull request's feedback to its agent";
    case "move":
      return `move the ticket to ${action.status}`;
    default:
      return undefined;
  }
}

export function renderPlan({ plan, problems }: Pass): string {
  const steps = plan.work.flatMap(({ ticket, actions }) =>
    actions.flatMap((action) => describe(action) ?? []).map((step) => [ticket.identifier, `would ${step}`]),
  );
  const skips = plan.waits.map(({ ticket, reason, held }) => [
    ticket.identifier,
    `${held ? "held" : "skipped"}: ${reason}`,
  ]);
  const rows = [...steps, ...skips, ...problems.map((problem) => ["unknown", problem])];
  return rows.length === 0 ? "Nothing to do." : table(rows).join("\n");
}
