import { readFileSync, writeFileSync } from "node:fs";
import type { CrewEvent } from "../../src/domain/event.ts";
import { openJournal } from "../../src/store/journal/journal.ts";
import { listSegments } from "../../src/store/journal/segments.ts";
import { useMachine } from "../support/use-machine.ts";

export const event = (fields: Partial<CrewEvent> = {}): CrewEvent => ({
  type: "run.state",
  severity: "info",
  actor: "crew",
  summary: "routine",
  ...fields,
});

export const range = (first: number, last: number) => Array.from({ length: last - first + 1 }, (_, at) => first + at);

export function useJournal() {
  const machine = useMachine();
  const { stateDir } = machine;
  const journal = openJournal(stateDir, { redact: (text) => text.replaceAll("hunter2", "***") });
  const segments = () => listSegments(stateDir).map(({ path }) => path);
  const add = (...events: Partial<CrewEvent>[]) => {
    for (const fields of events) journal.append(event(fields));
    return journal.flush();
  };
  return {
    machine,
    stateDir,
    journal,
    segments,
    add,
    addRoutine: (count: number) => add(...range(1, count).map((number) => ({ summary: `routine ${number}` }))),
    /** One entry that fills its segment. */
    fillSegment: () => add({ payload: { filler: "é".repeat(2_200_000) } }),
    editLines(edit: (lines: string[]) => unknown) {
      const lines = readFileSync(segments()[0], "utf8").split(/(?<=\n)/);
      edit(lines);
      writeFileSync(segments()[0], lines.join(""));
    },
  };
}
