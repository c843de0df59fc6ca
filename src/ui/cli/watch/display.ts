import type { Crew } from "../../../engine/crew.ts";
import type { CrewView } from "../../../engine/view.ts";

/** Where a watch shows itself: a live screen, or plain lines. */
export interface Display {
  /** A line of crew's log. */
  print(level: "info" | "warn" | "error", line: string): void;
  /** Called when the view has changed. The crew is a new one after the config is reloaded. */
  show(view: CrewView, crew: Crew): void;
  close(): void;
}

export interface DisplayOptions {
  /** This process is the crew, not a look at one. */
  leading: boolean;
  quit(): void;
}
