import { join } from "node:path";
import { shownState } from "../domain/state.ts";
import { listIfPresent } from "../os/files.ts";
import { stateDir } from "../os/paths.ts";
import { openQueueStore } from "../store/queue.ts";
import { openRunStore } from "../store/runs.ts";

/** A word to offer, and what it stands for. */
export interface Candidate {
  value: string;
  help: string;
}

/** From the state directory alone: a key press must not wait for the config or the tracker. */
export const KNOWN_TICKETS = {
  active(): Candidate[] {
    const { runs, damaged } = openRunStore(stateDir()).list();
    return [
      ...runs.map(({ ticket, state }) => ({ value: ticket.identifier, help: `${shownState(state)}: ${ticket.title}` })),
      ...damaged.map(({ name }) => ({ value: name.toUpperCase(), help: "damaged record" })),
    ];
  },
  waiting: (): Candidate[] =>
    openQueueStore(stateDir())
      .last()
      .waits.map(({ ticket }) => ({ value: ticket.identifier, help: ticket.title })),
  finished: (): Candidate[] =>
    listIfPresent(join(stateDir(), "history")).map((name) => ({ value: name.toUpperCase(), help: "finished" })),
};
