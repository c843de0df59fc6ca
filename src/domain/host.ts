export type Environment = Readonly<Record<string, string>>;

export interface Command {
  argv: readonly string[];
  cwd?: string;
  /** Added to the host's environment. May hold secrets, so it never becomes an argument of any process. */
  env?: Environment;
  /** `env` is the whole environment: nothing is inherited. */
  cleanEnv?: boolean;
}

export interface ExecOptions {
  input?: string | Uint8Array;
  /** Two minutes unless given. The command's descendants end with it. */
  timeoutMs?: number;
}

export interface ExecResult {
  /** 127 when the program is missing, 124 after a time-out. */
  exitCode: number;
  /** Exactly as written, final newline included. */
  stdout: string;
  stderr: string;
  timedOut: boolean;
}

export interface ReadOptions {
  /** Where to start; a negative offset counts from the end. */
  offset?: number;
  /** At most this many bytes; 1 MiB unless given. */
  limit?: number;
  /** For files that an agent can write: a path whose links lead out of this directory reads as missing. */
  within?: string;
}

export interface FileSlice {
  content: Buffer;
  /** Of the whole file. */
  size: number;
  modifiedAt: number;
}

export interface FileWrite {
  path: string;
  content: string | Uint8Array;
  /** 0600 unless given. */
  mode?: number;
}

/** A command with the files that must be written before it runs, so that a caller can write them all at once. */
export interface PreparedCommand {
  command: Command;
  files: FileWrite[];
}

export interface HostFacts {
  /** `local`, or the runner's name. */
  name: string;
  platform: "linux" | "darwin";
  /** As Node names it: `x64`, `arm64`. */
  arch: string;
  user: string;
  uid: number;
  home: string;
  /** What commands inherit there. It holds no tracker key. */
  env: Environment;
  /** crew's state directory on this host. */
  stateDir: string;
  /** For files that hold secrets: private, and on a runner not on its disk. */
  secretDir: string;
}

/**
 * Where commands execute. A method rejects with an `unavailable` CrewError when the host does not answer;
 * a command that fails is a result. Calls made in the same tick cost a runner one round trip.
 */
export interface Host extends HostFacts {
  exec(command: Command, options?: ExecOptions): Promise<ExecResult>;
  /** The command to run on this machine, in a terminal, so that `command` runs on the host with that terminal. */
  interactive(command: Command): Command;
  /** Undefined when the path is missing or not a regular file. Never blocks on a pipe. */
  read(path: string, options?: ReadOptions): Promise<FileSlice | undefined>;
  /** Replaces each file atomically, making its directories 0700. Not for directories that an agent has had. */
  write(files: readonly FileWrite[]): Promise<void>;
}

export const LOCAL_HOST = "local";
export const DEFAULT_TIMEOUT_MS = 120_000;
export const DEFAULT_READ_LIMIT = 1024 * 1024;
