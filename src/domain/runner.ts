import type { RemoteConfig, RunnerSettings } from "./config.ts";
import type { Command, Environment, Host } from "./host.ts";
import type { RunState } from "./run.ts";

export type RunnerConfig = Pick<RunnerSettings, "name" | "provider" | "sshConfigFile">;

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

/** A remote machine. Opening one costs nothing: the link is made on first use, and again after it is cut. */
export interface Runner {
  readonly config: RunnerConfig;
  /** Whether it pauses when nothing holds it awake, and is paid for while something does. */
  readonly sleeps: boolean;
  /** Whether the provider confines it, network included, so that it is its own sandbox. */
  readonly hasNetworkPolicy: boolean;
  /** Always the same host once it has answered. For a few seconds after a failure, fails again at once. */
  connect(): Promise<Host>;
  /** Whether the link is open now. Its heartbeat then shows that the runner answers. */
  isLinked(): boolean;
  /** Ends the link and the commands under way. An idle link never keeps crew from exiting. */
  close(): void;
  /** `path` is absolute. */
  gitSource(path: string): Promise<GitSource>;
  /** To run on this machine: until it is ended, these ports of the runner's loopback are on this one's. */
  forwardPorts(ports: readonly { local: number; remote: number }[]): Command;
  /** Whether it had to be made. Only a Sprite can be. */
  create(): Promise<boolean>;
  /** For the whole runner; what no rule allows is denied. False where the provider has no such policy. */
  applyNetworkPolicy(rules: readonly NetworkRule[]): Promise<boolean>;
  /**
   * To run on the runner, outside any sandbox and in the background, while an agent works. It stops on SIGTERM or
   * when its parent is gone, and lets go while the file `unless` holds anything. Undefined unless it `sleeps`.
   */
  keepAwake(run: string, unless?: string): Command | undefined;
  /** The checkpoint's id. Rejects where the provider has none. */
  checkpoint(comment: string): Promise<string>;
  /** A Sprite's terminal sessions, or an SSH machine's tmux sessions. */
  sessions(): Promise<RunnerSession[]>;
  /** To run on this machine, in a terminal. */
  attach(sessionId: string): Promise<Command>;
}
