import type { Wait } from "../domain/action.ts";
import type { Pass } from "./loop.ts";

function marksOf({ world, plan, problems, failures }: Pass): unknown[] {
  const changes = plan.work.flatMap(({ name, actions }) =>
    actions.flatMap((action) => (action.type === "change" ? [name, action.patch.state, action.patch.reason] : [])),
  );
  return [
    world.board,
    world.launchesHeld,
    plan.needs.models.size,
    ...world.runs.flatMap(({ name, revision }) => [name, revision, world.observations.get(name)?.launch?.activeAt]),
    ...world.damaged.map(({ problem }) => problem),
    ...changes,
    ...problems,
    ...failures.map(({ reason }) => reason),
  ];
}

function sameItems<T>(first: readonly T[], second: readonly T[], same: (one: T, other: T) => boolean): boolean {
  return first === second || (first.length === second.length && first.every((one, at) => same(one, second[at] as T)));
}

/** Gives a test of whether a pass would be viewed differently from the last one tested. It builds no view. */
export function viewChanges(): (pass: Pass) => boolean {
  let marks: unknown[] = [];
  let waits: readonly Wait[] = [];
  return (pass) => {
    const [lastMarks, lastWaits] = [marks, waits];
    marks = marksOf(pass);
    waits = pass.plan.waits;
    const sameWait = (one: Wait, other: Wait): boolean =>
      one.ticket.id === other.ticket.id && one.reason === other.reason;
    return !sameItems(marks, lastMarks, Object.is) || !sameItems(waits, lastWaits, sameWait);
  };
}
