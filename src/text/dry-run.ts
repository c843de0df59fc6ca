import type { Action, Plan } from "../domain/action.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import type { RunPatch } from "../domain/patch.ts";
import { withCommands } from "./remedies.ts";

export function describePatch({ transition, messages }: RunPatch): string | undefined {
  if (transition === undefined)
    return messages?.some(({ state }) => state === "queued") ? "queue a message" : undefined;
  const { name, reason } = transition.to;
  if (name === "cleaning-up") return `clean up, saving whatever the remote lacks: ${reason.message}`;
  return reason.message ? `become ${name}: ${reason.message}` : `become ${name}`;
}

const FIXED: Partial<Record<Action["type"], string>> = {
  prepare: "launch its agent",
  deliver: "send a message",
  "close-idle": "close its idle agent, unless a person is using it",
  "tell-edit": "tell its agent that the ticket was edited",
  obey: "carry out a command from its ticket",
  inspect: "check its work",
  "catch-up": "bring in what others have pushed to its branch",
  relay: "pass the pull request's feedback to its agent",
};

/** Undefined for bookkeeping. */
function describe(action: Action): string | undefined {
  switch (action.type) {
    case "start": {
      const where = action.host === LOCAL_HOST ? "" : ` on ${action.host}`;
      return [
        `start ${action.agent} in ${action.repository}${where}`,
        ...action.warnings,
        ...(action.despite ? [`as asked, although: ${action.despite}`] : []),
      ].join("; ");
    }
    case "admit":
    case "change":
    case "hand-over":
      return describePatch(action.patch);
    case "start-job":
      return `run the ${action.kind}`;
    case "publish":
      return `push ${action.commit.slice(0, 7)} and open or update its pull request`;
    case "move":
      return `move the ticket to ${action.status}`;
    default:
      return FIXED[action.type];
  }
}

/** A line for each step, each wait and each thing that is unknown. */
export function describePlan({ work, waits }: Plan, problems: readonly string[]): string {
  const rows = [
    ...work.flatMap(({ ticket, actions }) =>
      actions.flatMap((action) => describe(action) ?? []).map((step) => [ticket.identifier, `would ${step}`] as const),
    ),
    ...waits.map(
      ({ ticket: { identifier }, reason, held }) =>
        [identifier, `${held ? "held" : "skipped"}: ${withCommands(reason, identifier)}`] as const,
    ),
    ...problems.map((problem) => ["unknown", problem] as const),
  ];
  const width = rows.reduce((most, [name]) => Math.max(most, name.length), 0);
  return (
    rows.map(([name, words]) => `${name.padEnd(width)}  ${words.replace(/\s+/g, " ")}`).join("\n") || "Nothing to do."
  );
}
