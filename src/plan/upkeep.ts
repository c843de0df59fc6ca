// What is kept up to date beside whatever else a run does.
import type { Action } from "../domain/action.ts";
import { checkoutOf, isIn } from "../domain/run.ts";
import type { Situation } from "./situation.ts";

const MEASURE_INTERVAL_MS = 10_000;
const COPY_INTERVAL_MS = 10_000;
/** Each copy reads all the output, so a long launch is copied less often. */
const COPIES_PER_AGE = 50;

function copyOutput({ run, seen, alarm }: Situation): Action[] {
  const { launch } = run.attempt;
  if (launch?.phase !== "running" || !seen?.launch?.outputInMemory || seen.launch.terminal !== "open") return [];
  const { activeAt } = seen.launch;
  if (launch.copied && launch.copied.activeAt === activeAt) return [];
  const last = launch.copied?.at ?? launch.at;
  const due = last + Math.max(COPY_INTERVAL_MS, (last - launch.at) / COPIES_PER_AGE);
  return alarm.hasCome(due) ? [{ type: "copy-output", activeAt }] : [];
}

export function upkeep(situation: Situation): Action[] {
  const { run, seen, alarm } = situation;
  const moved = seen?.fingerprint !== undefined && seen.fingerprint !== checkoutOf(run).fingerprint;
  const spent = seen?.launch?.interactive === true && (seen.launch.report?.activeAt ?? 0) > (run.measuredAt ?? 0);
  const measuredAt = run.measuredAt ?? run.attempt.launch?.startedAt ?? run.state.since;
  const wanted = {
    sync: moved,
    measure: spent && (!isIn(run, "working") || alarm.hasCome(measuredAt + MEASURE_INTERVAL_MS)),
    "reopen-window": seen?.launch?.windowLost,
  };
  const types = (["sync", "measure", "reopen-window"] as const).filter((type) => wanted[type]);
  return [...types.map((type) => ({ type })), ...copyOutput(situation)];
}
