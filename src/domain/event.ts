export const SEVERITIES = ["info", "warning", "error"] as const;
export type Severity = (typeof SEVERITIES)[number];

/** Who brought it about. */
export const ACTORS = ["crew", "person", "agent"] as const;
export type Actor = (typeof ACTORS)[number];

export const EVENT_TYPES = [
  "ticket.held",
  "ticket.claimed",
  "ticket.moved",
  "ticket.commented",
  "ticket.created",
  "worktree.created",
  "worktree.imported",
  "worktree.rescued",
  "worktree.removed",
  "agent.launched",
  "agent.exited",
  "agent.closed",
  "role.launched",
  "role.ended",
  "gate.ended",
  "branch.pushed",
  "pull-request.opened",
  "pull-request.replied",
  "pull-request.rerun",
  "pull-request.ready",
  "run.state",
  "run.warning",
  "message.queued",
  "message.sent",
  "message.delivered",
  "message.undelivered",
  "command.received",
  "action.failed",
  "source.unavailable",
  "host.allowed",
  "launches.held",
  "config.reloaded",
  "config.refused",
  "spare.made",
  "spare.used",
  "journal.marked",
  "journal.compacted",
  "journal.recovered",
] as const;
export type EventType = (typeof EVENT_TYPES)[number];

/** A decision or an effect, as the journal keeps it. */
export interface CrewEvent {
  type: EventType;
  severity: Severity;
  actor: Actor;
  /** The ticket's identifier. */
  ticket?: string;
  /** The run's name. */
  run?: string;
  summary: string;
  /** `prompt`, where present, is exactly what an agent was sent. */
  payload?: Record<string, unknown>;
}

export interface JournalEntry extends CrewEvent {
  sequence: number;
  /** RFC 3339. */
  time: string;
}

export interface Journal {
  /** Returns at once; events are written in order, several at a time. */
  append(event: CrewEvent): void;
  /** Resolves when everything appended so far is written. */
  flush(): Promise<void>;
  /** Newest first. */
  recent(count: number, filter?: { run?: string; since?: number }): Promise<JournalEntry[]>;
}
