import type { FailingCheck } from "../../domain/forge.ts";
import { deliveryOf } from "../../domain/run.ts";
import type { Situation } from "../situation.ts";

/** For the rest of its workflow to end, which may itself be waiting for a person. */
const BUSY_PATIENCE_MS = 30 * 60_000;
/** For a second try that the forge has accepted to show. */
const START_PATIENCE_MS = 5 * 60_000;

export function rerunId({ name, rerun }: FailingCheck): string {
  return `${rerun?.group} ${name}`;
}

/** A failing check is run once more before it costs an agent's turn. `spent` once that is over, or cannot be had. */
export function secondTry({ run, alarm }: Situation, check: FailingCheck): "due" | "awaited" | "spent" {
  const { rerun } = check;
  const known = deliveryOf(run).reruns?.find(({ id }) => id === rerunId(check));
  if (rerun === undefined || (known && known.failedTry !== rerun.try)) return "spent";
  if (known?.askedAt !== undefined) return alarm.hasCome(known.askedAt + START_PATIENCE_MS) ? "spent" : "awaited";
  if (rerun.busySince === undefined) return "due";
  return alarm.hasCome(rerun.busySince + BUSY_PATIENCE_MS) ? "spent" : "awaited";
}
