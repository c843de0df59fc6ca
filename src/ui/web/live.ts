import type { Crew } from "../../app/crew.ts";
import { History } from "../../app/history.ts";
import { inboxOf, otherProblems } from "../../app/inbox.ts";
import { viewRun } from "../../app/run-view.ts";
import type { CrewView } from "../../app/view.ts";
import type { Live } from "../../app/watch/display.ts";
import { cardOf, queueCardOf } from "./cards.ts";
import { Feed } from "./feed.ts";

/** Holds the latest view, and feeds its changes to the pages. */
export class LiveBoard {
  readonly feed = new Feed();
  readonly history: History;
  view: CrewView | undefined;
  crew: Crew;
  lookNow = (): void => {};

  constructor(crew: Crew) {
    this.crew = crew;
    this.history = new History(crew.runs);
  }

  show({ view, crew, journalled, lookNow }: Live): void {
    Object.assign(this, { view, crew, lookNow });
    const { runs, queue, queueAsOf, launchesHeld, watching = true } = view;
    this.history.follow(runs.map(({ run }) => run));
    this.feed.publish({
      runs: runs.map(cardOf),
      finished: this.history.recent(Date.now()).map((run) => cardOf(viewRun(run))),
      queue: queue.map(queueCardOf),
      // Work in review has a column of its own, and would bury what is holding up an agent.
      needs: inboxOf(view).filter(({ kind }) => kind !== "review"),
      status: { queueAsOf, launchesHeld, problems: otherProblems(view), watching, journalled },
    });
  }
}
