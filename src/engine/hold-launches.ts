import type { Crew } from "./crew.ts";

export function describeHold(held: boolean): string {
  return held ? "on hold; agents that are running go on" : "released";
}

export function holdLaunches(crew: Crew, held: boolean): void {
  crew.queue.holdLaunches(held);
  const summary = `launches are ${describeHold(held)}`;
  crew.journal.append({ type: "launches.held", severity: "info", actor: "person", summary, payload: { held } });
}
