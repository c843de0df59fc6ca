import { existsSync, readFileSync } from "node:fs";
import { targetStatusOf } from "../../src/domain/run.ts";
import { withCommands } from "../../src/text/remedies.ts";

/** A stored run with the fields of its parts side by side, so that one `toMatchObject` can name any of them. */
export function flatRecord(path: string) {
  if (!existsSync(path)) return undefined;
  const run = JSON.parse(readFileSync(path, "utf8"));
  if (run.format === 1) return run;
  const { name, reason, from, ...ofState } = run.state;
  const [checkout] = run.checkouts;
  const { checking } = run.attempt;
  const rounds = checking.rounds.map((round) => ({ ...round, commit: round.commits[checkout.repository] }));
  return {
    ...run,
    ...run.attempt,
    ...checkout,
    ...checkout.delivery,
    ...ofState,
    state: from ?? name,
    cleaningUp: name === "cleaning-up",
    code: reason.code,
    reason: withCommands(reason, run.ticket.identifier),
    attempt: run.attempt.number,
    checking: { ...checking, rounds },
    targetStatus: targetStatusOf(run),
  };
}
