import type { CrewView } from "../../engine/view.ts";
import { oneLine } from "../../os/text.ts";
import { print, printLogLine } from "../output.ts";
import type { Display, DisplayOptions } from "./display.ts";

const MOST_QUEUE_LINES = 20;

function runLines({ runs }: CrewView): string[] {
  return runs.map((run) => `${run.ticket}: ${run.title} (${run.model})`);
}

/** What the crew's own log says, for a process that does not have that log. */
function stateLines({ runs, problems }: CrewView): string[] {
  const states = runs.map(({ ticket, state, question, reason }) => [ticket, state, question ?? reason]);
  return [...states.map((parts) => parts.filter(Boolean).join(": ")), ...problems];
}

/** For a pipe, a file or a service's log: a line for each thing that is new. */
export function plainDisplay({ leading }: DisplayOptions): Display {
  let shown = new Set<string>();
  return {
    print: printLogLine,
    show(view): void {
      const lines = [
        ...runLines(view),
        ...(leading ? [] : stateLines(view)),
        ...(view.launchesHeld ? ["Launches are on hold; `crew resume` releases them."] : []),
        ...(view.watching === false ? ["No crew is watching; `crew run --watch` starts one."] : []),
      ];
      const queue = view.queue.map(({ ticket, held, reason }) => `${ticket}: ${held ? "held" : "queued"}: ${reason}`);
      const isNew = (line: string): boolean => !shown.has(line);
      const newInQueue = queue.filter(isNew);
      for (const line of [...lines.filter(isNew), ...newInQueue.slice(0, MOST_QUEUE_LINES)]) print(oneLine(line));
      const more = newInQueue.length - MOST_QUEUE_LINES;
      if (more > 0) print(`${more} more tickets have not started; \`crew status --all\` says why.`);
      shown = new Set([...lines, ...queue]);
    },
    close(): void {},
  };
}
