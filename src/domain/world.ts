import type { AgentReport } from "./agent.ts";
import type { PullRequest } from "./forge.ts";
import type { OwedPost } from "./notice.ts";
import type { Reason } from "./reason.ts";
import { type DamagedRun, deliveryOf, type Run } from "./run.ts";
import type { Ticket, TicketRef } from "./ticket.ts";
import type { TicketMessage } from "./tracker.ts";

/** A ticket in the todo status, with what its own text and relations say about starting it. */
export interface Candidate {
  ticket: Ticket;
  verdict: { repository: string } | { reason: Reason; held: boolean };
}

/** One answer of the source that tickets come from. */
export interface SourceObservation {
  /** When the tracker was asked: nothing done after this shows in the answer. */
  askedAt: number;
  tickets: ReadonlyMap<string, Ticket>;
  /** The ids that were asked for: one of these that is not in `tickets` no longer exists. */
  followed: ReadonlySet<string>;
  /** By ticket id. */
  messages: ReadonlyMap<string, readonly TicketMessage[]>;
  /** Most urgent first, then oldest. */
  candidates: readonly Candidate[];
  /** Agent-labelled tickets in progress, whoever is working them, but for those whose run holds no slot. */
  inProgress: readonly Ticket[];
}

/** How far a launch's script has come, by its own notes. */
export interface Progress {
  stage: "none" | "opened" | "installing" | "install-failed" | "running" | "exited";
  exitCode?: number;
}

export interface LaunchObservation {
  progress: Progress;
  /** `closed` by a person; `lost` with its server or its script; `unknown` is never grounds to act. */
  terminal: "open" | "closed" | "lost" | "unknown";
  generation: string | undefined;
  /** The terminal is on a runner, and this machine's window onto it went with its server. */
  windowLost?: boolean;
  /** What it prints is held in its host's memory, where a restart would lose it. */
  outputInMemory?: boolean;
  interactive: boolean;
  report: AgentReport | undefined;
  /** The last sign of life; undefined when neither agent nor terminal gives any. */
  activeAt: number | undefined;
}

export interface RunObservation {
  /** Of the record that this was observed for. */
  revision: number;
  fingerprint: string | undefined;
  launch: LaunchObservation | undefined;
  /** By id. */
  jobs: ReadonlyMap<number, "running" | "ended" | "lost">;
}

export interface AgentObservation {
  installed: boolean;
  sessionUse: number | undefined;
}

export interface Disk {
  path: string;
  /** What is free. */
  megabytes: number;
  /** Set when only this repository's runs write there. */
  repository?: string;
}

export interface Resources {
  /** Unknown of a runner. */
  memoryMegabytes?: number;
  disks: readonly Disk[];
  /** When one of them was last seen to be full. */
  fullAt?: number;
}

/** All that a plan may know. Whatever is undefined or absent is unknown. */
export interface World {
  now: number;
  runs: readonly Run[];
  damaged: readonly DamagedRun[];
  source: SourceObservation | undefined;
  /** By run name. */
  observations: ReadonlyMap<string, RunObservation>;
  /** By URL. */
  pullRequests: ReadonlyMap<string, PullRequest>;
  /** Whether each host that has been asked answers. */
  hosts: ReadonlyMap<string, boolean>;
  agents: ReadonlyMap<string, AgentObservation>;
  /** By host. What is above its floor is given as the floor, so that it stands still. */
  resources: ReadonlyMap<string, Resources>;
  launchesHeld: boolean;
  /** By run name: why starting it is not tried again just yet. */
  setbacks: ReadonlyMap<string, string>;
  /** By ticket id: the holds that have been written on tickets. */
  notedHolds: ReadonlyMap<string, { ticket: TicketRef; reason: string }>;
  /** By ticket id: the holds that a person has been notified of, by their reason's code. */
  toldHolds: ReadonlyMap<string, { ticket: TicketRef; code: string; post: OwedPost | undefined }>;
}

export function pullRequestOf(run: Run, world: World): PullRequest | undefined {
  return world.pullRequests.get(deliveryOf(run).pullRequest?.url ?? "");
}
