import type { Environment } from "./host.ts";

/** All of it is written where other users may read it, so it holds no secret. */
export interface ServiceDefinition {
  argv: readonly string[];
  env: Environment;
}

/** For a service other than the user's own. Its file goes in `directory`, from which nothing starts at login. */
export interface ServicePlace {
  name: string;
  directory: string;
}

export interface ServiceStatus {
  /** `failing` is a service that ended badly and is being started again. */
  state: "not-installed" | "running" | "failing" | "stopped";
  pid?: number;
  /** Of its last run, when that ended badly. */
  exitCode?: number;
  /** What the person should know, each with its remedy. */
  notes: string[];
}

/** Keeps a watching crew running for this user. Nothing that it does ends what that crew has started. */
export interface ServiceManager {
  readonly kind: string;
  readonly file: string;
  /** Shell text for a person. */
  readonly commands: { output: string; restart: string };
  /** The content of `file`. */
  render(definition: ServiceDefinition): string;
  /** Rejects, naming an alternative, when the manager does not run here. */
  require(): Promise<void>;
  /** Once `file` is written: starts it now, in place of an earlier one, and at every login. */
  start(): Promise<void>;
  /** Stops it and deletes `file`. */
  remove(): Promise<void>;
  status(): Promise<ServiceStatus>;
}

/** In every file that crew writes for a manager, so that a person's own is never replaced. */
export const SERVICE_MARK = "Written by `crew service install`, which replaces it.";

export const WITHOUT_A_SERVICE = "Keep crew running in tmux instead: tmux new-session -d -s crew 'crew run --watch'";
