import type { Run } from "../../domain/run.ts";
import type { Crew } from "../../engine/crew.ts";
import type { Pass } from "../../engine/loop.ts";
import { steer } from "../../engine/steer.ts";
import type { Intent } from "../../plan/intents.ts";
import { caveatsOf } from "../../plan/rounds/caveats.ts";
import { say } from "../terminal/output.ts";
import { describePatch } from "../terminal/plan.ts";
import { withProgress } from "../terminal/progress.ts";

export function describeOutcome(run: Run, { plan, problems }: Pass): string {
  const why = plan.waits.find(({ ticket }) => ticket.id === run.ticket.id)?.reason ?? run.reason;
  const look = run.state === "working" ? ` \`crew attach ${run.ticket.identifier}\` shows its terminal.` : "";
  return [
    `${run.ticket.identifier} is ${run.state}${why === "" ? "." : `: ${why}`}${look}`,
    ...caveatsOf(run),
    ...problems,
  ].join("\n");
}

export function describeIntent(run: Run, intent: Intent): void {
  const patch = intent(run, Date.now());
  const { identifier } = run.ticket;
  say(
    patch === undefined
      ? `${identifier} is ${run.state}; nothing would change.`
      : `${identifier} would ${describePatch(patch)}`,
  );
}

/** Does what a person asked of a run, or with `dryRun` says what that would be. Gives the exit code. */
export async function steerOrDescribe(crew: Crew, run: Run, intent: Intent, dryRun = false): Promise<number> {
  if (dryRun) {
    describeIntent(run, intent);
    return 0;
  }
  const outcome = await withProgress(`Working on ${run.ticket.identifier}`, () => steer(crew, run, intent));
  say(describeOutcome(outcome.run, outcome.pass));
  const unfinished = outcome.run.cleanup !== undefined || outcome.run.launch?.phase === "ending";
  return unfinished || outcome.run.state === "failed" ? 1 : 0;
}
