import type { Crew } from "../crew.ts";
import type { CrewView } from "../view.ts";

/** What a display is given each time. */
export interface Live {
  view: CrewView;
  /** A new one after the config is reloaded. */
  crew: Crew;
  /** The journal's last sequence. */
  journalled: number;
  /** For when the display has just changed something. */
  lookNow(): void;
}

/** Where a watch shows itself: plain lines, the terminal view or the board. */
export interface Display {
  /** How often the view's details are read. Without it, a leading watch does not read them. */
  detailsEveryMs?: number;
  /** A line of crew's log. */
  print(level: "info" | "warn" | "error", line: string): void;
  /** Called when something has changed. */
  show(live: Live): void;
  close(): void;
}

export interface Board extends Omit<Display, "print"> {
  /** The token is in its fragment, which a browser sends to no server. */
  url: string;
}

/** The other interfaces, which `main.ts` lends to the command line. */
export interface Screens {
  terminalView(quit: () => void): Promise<Display>;
  /** Port 0 takes any free one. If another process already serves this crew's board, it gives only the link. */
  board(crew: Crew, port: number): Promise<Board | Pick<Board, "url">>;
}
