import { join } from "node:path";
import type { ActionOf } from "../domain/action.ts";
import type { QuotaMeter } from "../domain/agent.ts";
import type { Branches } from "../domain/branches.ts";
import type { ResolvedConfig } from "../domain/config.ts";
import type { CrewEvent, Journal } from "../domain/event.ts";
import type { Forge } from "../domain/forge.ts";
import type { Host } from "../domain/host.ts";
import type { Log } from "../domain/log.ts";
import type { Notifier, Webhook } from "../domain/notice.ts";
import type { Run } from "../domain/run.ts";
import type { Runner } from "../domain/runner.ts";
import type { Site } from "../domain/site.ts";
import type { Tracker } from "../domain/tracker.ts";
import type { Install } from "../jobs/install.ts";
import type { QueueStore } from "../store/queue.ts";
import type { RunStore } from "../store/runs.ts";
import type { Handed } from "./outgoing/handed.ts";

/** All that the engine works with. Adapters are opened on first use, so a command pays only for what it touches. */
export interface Crew {
  config: ResolvedConfig;
  /** `user@machine`. */
  machine: string;
  /** This machine. */
  host: Host;
  stateDir: string;
  runs: RunStore;
  queue: QueueStore;
  journal: Journal;
  log: Log;
  branches: Branches;
  meter: QuotaMeter;
  notify: Notifier;
  webhook: Webhook | undefined;
  /** Those of `remote.secretNames` that are set. */
  buildSecrets: Readonly<Record<string, string>>;
  handed: Handed;
  /** Masks what crew has handed over, its own secrets, and whatever has the form of one. */
  redact(text: string): string;
  /** Carries out a command from a comment, for a pass that holds the run's lock. */
  obey(run: Run, action: ActionOf<"obey">): Promise<void>;
  tracker(): Promise<Tracker>;
  forge(): Promise<Forge>;
  runner(name: string): Promise<Runner>;
  site(host: string): Promise<Site>;
}

/** Journals an event. Unless it is routine, it is also a line for the person. */
export function record(crew: Crew, event: CrewEvent, { routine = false } = {}): void {
  crew.journal.append(event);
  // A run that asks, waits or is ready is worth finding in the journal, but nothing has gone wrong with the command.
  const warning = event.type === "run.state" ? "info" : "warn";
  const level = event.severity === "warning" ? warning : event.severity;
  const line = event.ticket === undefined ? event.summary : `${event.ticket}: ${event.summary}`;
  crew.log[routine ? "debug" : level](line, { event: event.type, run: event.run });
}

/** The repository's clone on this machine. */
export function cloneOf({ config }: Crew, repository: string): string {
  return join(config.workspace.projectDir, repository);
}

export function installOf({ buildSecrets, config }: Crew, command: string): Install {
  return { command, secrets: buildSecrets, timeoutMinutes: config.orchestrator.installTimeoutMinutes };
}
