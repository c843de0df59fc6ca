import type { Check } from "./check.ts";
import type { PathField } from "./config/fields.ts";
import type { RemoteConfig, RunnerSettings } from "./config.ts";
import type { Command, Environment, Host } from "./host.ts";
import type { RunState } from "./state.ts";

/** It also holds the options of its provider, which alone reads them. */
export type RunnerConfig = Pick<RunnerSettings, "name" | "provider">;

/** The name becomes an argument of `ssh` or `sprite`, and part of a ProxyCommand's shell text. */
export const RUNNER_NAME = /^\w[\w.@:-]*$/;

/** A runner need not be listed: it may be new, or have left the list while runs are still on it. */
export function runnerSettings(remote: RemoteConfig, name: string): RunnerSettings {
  return remote.runners.find((runner) => runner.name === name) ?? { ...remote.defaults, name };
}

/** In these states nothing of a run is at work, so its runner may sleep. */
export function isAtRest(state: RunState): boolean {
  return ["awaiting-approval", "in-review", "waiting", "paused", "failed", "done"].includes(state);
}

export interface RunnerSession {
  id: string;
  command: string;
  directory: string;
  active: boolean;
}

export interface NetworkRule {
  /** A name, `*.domain` or `*`. The most exact rule wins. */
  domain: string;
  action: "allow" | "deny";
}

/** For `git fetch <url>` on this machine. `--upload-pack` is shell text for the runner, as over ssh. */
export interface GitSource {
  url: string;
  env: Environment;
}

export interface SetupStep {
  what: string;
  /** Safe to repeat. May give something more to tell the person. */
  perform(): Promise<string | undefined>;
}

/** What only some providers can do. A provider leaves out what it cannot. */
export interface RunnerCapabilities {
  /** For the whole runner, which then needs no proxy. What no rule allows is denied. */
  applyNetworkPolicy?(rules: readonly NetworkRule[]): Promise<void>;
  /**
   * For a runner that pauses when nothing holds it awake. To run there, outside any sandbox and in the background. It
   * stops on SIGTERM or when its parent is gone, and lets go while the file `unless` holds anything.
   */
  keepAwake?(name: string, unless?: string): Command;
  /** Where the provider keeps programs that a sandbox must show. */
  toolchains?: readonly string[];
  /** Installs a system package, on a machine that is crew's to change. */
  install?(program: string): Promise<void>;
  /** Gives the checkpoint's id. */
  checkpoint?(comment: string): Promise<string>;
}

/**
 * A remote machine. Its life cycle is `provision`, `connect` and `close`, each safe to repeat. Opening one costs
 * nothing: the link is made on first use, and again after it is cut.
 */
export interface Runner {
  /** Follows "is", as in "an SSH machine". */
  readonly description: string;
  readonly capabilities: RunnerCapabilities;
  /** What `crew remote setup` does first, where the provider makes the machine. */
  readonly provision?: readonly SetupStep[];
  /** Always the same host once it has answered. For a few seconds after a failure, fails again at once. */
  connect(): Promise<Host>;
  /** Whether the link is open now. Its heartbeat then shows that the runner answers. */
  isLinked(): boolean;
  /** Ends the link and the commands under way. An idle link never keeps crew from exiting. */
  close(): void;
  /** The provider's part of `crew doctor`. Rejects when the runner does not answer. */
  check(): Promise<Check[]>;
  /** `path` is absolute. */
  gitSource(path: string): Promise<GitSource>;
  /** To run on this machine: until it is ended, these ports of the runner's loopback are on this one's. */
  forwardPorts(ports: readonly { local: number; remote: number }[]): Command;
  /** A Sprite's terminal sessions, or an SSH machine's tmux sessions. */
  sessions(): Promise<RunnerSession[]>;
  /** To run on this machine, in a terminal. */
  attach(sessionId: string): Promise<Command>;
}

export interface RunnerProvider {
  /** The schemas of the keys that it adds to `remote`, and to each of `remote.runners`. */
  options?(path: PathField): object;
  open(config: RunnerConfig, local: Host): Promise<Runner>;
}
