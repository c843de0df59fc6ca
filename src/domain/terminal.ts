import type { Check } from "./check.ts";
import type { Command } from "./host.ts";
import type { RunState } from "./state.ts";

export interface TerminalLabel {
  /** The ticket's identifier. */
  title: string;
  state: RunState;
  model: string;
  /** `#rrggbb`. */
  color: string;
}

export interface TerminalListing {
  /**
   * Names this life of the terminal server; undefined when none is running. It survives a person closing any
   * terminal, the last included, so a terminal missing under the same generation was closed by hand.
   */
  generation: string | undefined;
  /** By run name. `activeAt` is the time of the last output, where the terminal knows it. */
  terminals: Map<string, { paneTitle: string; activeAt: number | undefined; windowLost?: boolean }>;
}

/** Terminals are found by run name, whatever a person has renamed them to, and only this crew's own are seen. */
export interface Terminal {
  readonly kind: string;
  /**
   * Runs a POSIX script in the run's terminal, in place of anything running there, without taking the focus.
   * The screen stays readable after the script ends. Gives the generation.
   */
  open(run: string, script: string, label: TerminalLabel): Promise<string>;
  /**
   * Shell text for the end of a script that `open` runs. It runs the POSIX script at `script` on a real terminal, and
   * gives all that is printed there to the standard input of `recorder`, whether or not a crew process is running.
   */
  record(script: string, recorder: readonly string[]): string;
  /** Rejects when the answer is unknown, which is not the same as an empty listing. */
  list(): Promise<TerminalListing>;
  /** Plain text: the screen, after this many lines of scrollback. Undefined when there is no such terminal. */
  capture(run: string, scrollback?: number): Promise<string | undefined>;
  /** Types `lead` (one line of crew's own words), pastes `text` whole, and submits them once. */
  send(run: string, lead: string, text: string): Promise<void>;
  label(run: string, label: TerminalLabel): Promise<void>;
  /** For a terminal on another host, whose window on this machine a listing gives as lost. */
  reopenWindow?(run: string, label: TerminalLabel): Promise<void>;
  /** Whether the run's terminal is the one that a person has in front of them. Rejects when that is unknown. */
  isViewed(run: string): Promise<boolean>;
  /** Closing a missing terminal succeeds. */
  close(run: string): Promise<void>;
  /** The command that puts the run's terminal in front of the person, to run on this machine. */
  attach(run: string): Promise<Command>;
  check(): Promise<Check[]>;
}
