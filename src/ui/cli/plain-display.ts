import { isDeepStrictEqual } from "node:util";
import type { CrewView } from "../../app/view.ts";
import type { Display } from "../../app/watch/display.ts";
import { oneLine } from "../../os/text.ts";
import { standingNotices, waitNote } from "../terminal/board.ts";
import { print, printJson, printLogLine } from "../terminal/output.ts";

const MAX_QUEUE_LINES = 20;

function runLines({ runs }: CrewView): string[] {
  return runs.map((run) => `${run.ticket}: ${run.title} (${run.model})`);
}

/** What the crew's own log says, for a process that does not have that log. */
function stateLines({ runs, queue, problems }: CrewView): string[] {
  const states = runs.map((run) => [
    run.ticket,
    run.state,
    ...run.caveats,
    run.question ?? run.reason,
    waitNote(run, queue),
  ]);
  return [...states.map((parts) => parts.filter(Boolean).join(": ")), ...problems];
}

export function jsonDisplay(): Display {
  let shown: CrewView | undefined;
  return {
    print: (level, line) => (level === "info" ? undefined : printLogLine(level, line)),
    show({ view }): void {
      if (!isDeepStrictEqual(view, shown)) printJson(view, 0);
      shown = view;
    },
    close(): void {},
  };
}

/** For a pipe, a file or a service's log: a line for each thing that is new. */
export function plainDisplay(leading: boolean): Display {
  const startedAt = Date.now();
  let shown = new Set<string>();
  return {
    print: printLogLine,
    show({ view }): void {
      const lines = [...runLines(view), ...(leading ? [] : stateLines(view)), ...standingNotices(view)];
      // The queue that an earlier crew left is about to be replaced.
      const waits = leading && Date.parse(view.queueAsOf ?? "") < startedAt ? [] : view.queue;
      const queue = waits.map(({ ticket, held, reason }) => `${ticket}: ${held ? "held" : "queued"}: ${reason}`);
      const isNew = (line: string): boolean => !shown.has(line);
      const newInQueue = queue.filter(isNew);
      for (const line of [...lines.filter(isNew), ...newInQueue.slice(0, MAX_QUEUE_LINES)]) print(oneLine(line));
      const more = newInQueue.length - MAX_QUEUE_LINES;
      if (more > 0) print(`${more} more tickets have not started; \`crew status --all\` says why.`);
      shown = new Set([...lines, ...queue]);
    },
    close(): void {},
  };
}
