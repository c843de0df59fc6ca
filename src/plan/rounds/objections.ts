import type { RunPatch } from "../../domain/patch.ts";
import type { Objection } from "../../domain/round.ts";
import { changeOf, deliveryOf, type Run } from "../../domain/run.ts";
import { describeObjections, objectionsMessage } from "../../text/objections.ts";
import { sendBack } from "../changes.ts";
import { stop } from "../transitions.ts";

const MAX_TRIES = 2;

export function notOverruled(run: Run, objections: readonly Objection[]): Objection[] {
  return objections.filter(({ id }) => !deliveryOf(run).overruled.some((overruled) => overruled.id === id));
}

export function askAboutObjections(run: Run, objections: Objection[]): RunPatch {
  return {
    ...stop(run, "objection", `${describeObjections(objections)}, so nothing was pushed`, "overrule"),
    objections,
  };
}

/** What the agent can mend goes back to it first. Whether someone's commit may be dropped is for a person to say. */
export function object(run: Run, found: readonly Objection[], now: number): RunPatch | undefined {
  const { objectionTries } = run.attempt.checking;
  const objections = notOverruled(run, found);
  const mendable = objections.filter(({ kind }) => kind !== "dropped");
  if (mendable.length === 0 || objectionTries >= MAX_TRIES)
    return objections.length > 0 ? askAboutObjections(run, objections) : undefined;
  const message = objectionsMessage(mendable, changeOf(run).from);
  return {
    ...sendBack(run, `sent back: ${describeObjections(mendable)}`, message, now),
    objectionTries: objectionTries + 1,
  };
}
