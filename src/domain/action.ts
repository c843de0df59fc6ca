import type { ResolvedConfig } from "./config.ts";
import type { Actor } from "./event.ts";
import type { FailingCheck, ReviewComment } from "./forge.ts";
import type { RunPatch } from "./patch.ts";
import type { Reason } from "./reason.ts";
import type { JobKind } from "./round.ts";
import type { TargetStatus, Ticket, TicketRef } from "./ticket.ts";
import type { TicketCommand, TicketMessage } from "./tracker.ts";

/** How many runs may hold a slot for this one to get one too; undefined when a person asked for it by name. */
type SlotLimit = { slotLimit: number | undefined };

export type Feedback = { id: string } & (
  | { kind: "check"; check: FailingCheck }
  | { kind: "comment"; comment: ReviewComment }
  | { kind: "conflict" }
);

export type Action =
  /** Begins an attempt at a ticket: takes a slot, then prepares. */
  | ({
      type: "start";
      ticket: Ticket;
      agent: string;
      repository: string;
      host: string;
      warnings: string[];
      /** What would have held it back, had a person not named it. */
      despite?: string;
    } & SlotLimit)
  /** Gives a slot back to a run that holds none. */
  | ({ type: "admit"; patch: RunPatch } & SlotLimit)
  /** Does whatever is left between a slot and an open terminal: claim, worktree, prompt, launch. */
  | { type: "prepare"; ticket: Ticket | undefined; baseNotBefore: number }
  | { type: "change"; patch: RunPatch; actor?: Actor }
  /** Ends whatever is left of the launch, and keeps its last words. */
  | { type: "halt" }
  /** Has a finished agent ended, unless its terminal is in view or has shown anything since then. */
  | { type: "close-idle"; quietSince: number }
  | { type: "sync" }
  | { type: "measure" }
  /** Copies what a launch has printed so far to the run's history. */
  | { type: "copy-output"; activeAt: number | undefined }
  | { type: "deliver"; messageId: string }
  /** Reads the ticket afresh, and queues its new text for the agent. */
  | { type: "tell-edit"; seenAt: number }
  | { type: "obey"; message: TicketMessage; command: TicketCommand }
  /** A delivery that pushes nothing. The patch is made unless a fresh read of the ticket speaks against it. */
  | { type: "hand-over"; patch: RunPatch; withAnswer?: boolean }
  /** Imports the agent's commits and looks for work that it left uncommitted. */
  | { type: "inspect" }
  /** Brings in what others have pushed to the run's branch. */
  | { type: "catch-up"; head?: string }
  | { type: "start-job"; kind: JobKind; gates?: Record<string, string> }
  | { type: "end-job"; id: number; collect: boolean }
  /** Pushes the commit and opens its pull request. */
  | { type: "publish"; commit: string }
  /** Passes a pull request's feedback to the agent. */
  | { type: "relay"; feedback: Feedback[] }
  /** Posts the replies that are due on the pull request. */
  | { type: "reply" }
  /** Has the forge run these failing checks again. */
  | { type: "rerun"; checks: FailingCheck[] }
  | { type: "mark-ready" }
  /** Takes back what a failed start made. */
  | { type: "roll-back-start" }
  | { type: "cleanup" }
  | { type: "archive" }
  /** Moves the ticket, unless someone has put it where crew does not expect it. */
  | { type: "move"; status: TargetStatus }
  | { type: "comment" }
  | { type: "post-question" }
  | { type: "post-answer" }
  | { type: "link" }
  | { type: "label" }
  /** Opens this machine's window onto a terminal that is on a runner. */
  | { type: "reopen-window" }
  /** Tells a person of the run's state, or of the ticket's hold, on this machine. */
  | { type: "notify"; hold?: Wait }
  /** Offers the same to the webhook. */
  | { type: "post"; hold?: Wait }
  | { type: "forget-hold" }
  | { type: "note-hold"; reason: string | undefined };

export type ActionOf<Type extends Action["type"]> = Extract<Action, { type: Type }>;

/** One run's actions, performed in order under its lock. */
export interface Work {
  ticket: TicketRef;
  /** The run's name, whether or not it has a record yet. */
  name: string;
  /** Of the record that this was planned on; undefined when there was none. */
  revision: number | undefined;
  actions: Action[];
}

export interface Wait {
  ticket: TicketRef & { title: string; url: string };
  reason: Reason;
  /** Only a person can end this wait. */
  held: boolean;
}

/** What a plan would have liked to know. It costs processes, so it is observed only when a ticket hangs on it. */
export interface Needs {
  agents: Set<string>;
  hosts: Set<string>;
}

export interface Plan {
  work: Work[];
  waits: Wait[];
  needs: Needs;
  /** When a rule would first answer differently although the world has not changed; infinite if none would. */
  wakeAt: number;
}

export interface Policy {
  config: ResolvedConfig;
  /** `user@machine`, as comments name this crew. */
  machine: string;
  /** Of this loop. A start that failed before then is tried again without waiting out its backoff. */
  startedAt: number;
  watching: boolean;
  /** Confines the plan to one run. With a ticket, that ticket starts whatever its label, status and the cap. */
  only?: { name: string; ticket?: Ticket };
}
