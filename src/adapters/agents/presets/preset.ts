import type { Activity, AgentPlace, HeadlessRequest } from "../../../domain/agent.ts";
import type { Host } from "../../../domain/host.ts";
import type { Claim } from "../common/answer.ts";
import type { CommandLine } from "../common/command-line.ts";
import { type Fields, fields } from "../common/json.ts";
import { hostsOf, type Setup } from "../common/launch-script.ts";
import type { Login } from "../common/shared-login.ts";
import type { Signal } from "../common/signals.ts";
import type { LineReader } from "../common/usage-ledger.ts";

/** One preset's command on one host. */
export interface Installation {
  host: Host;
  line: CommandLine;
  /** Where the user has a file that is usually at this path under HOME. */
  userPath(file: string): string;
}

/** `withoutLogin` when the agent pays with something else. */
export type Preparation = Partial<Setup> & { withoutLogin?: boolean };

export interface TurnReading {
  /** Undefined while the turn goes on. */
  activity?: Activity;
  /** Messages that no hook reports. */
  received?: string[];
  /** As in `AgentReport`, while the turn goes on. */
  isDeaf?: boolean;
}

/** How an agent tells crew what it does, through hooks and a transcript of JSON lines. */
export interface Hooks {
  /** Sets the hooks and answers the dialogs. */
  prepare(installation: Installation, request: HeadlessRequest): Promise<Preparation>;
  /** Variables that `prepare` sets from the user's own values, so that `cmd` must not set them again. */
  variables?: string[];
  /** Gives `session_id` and `transcript_path` from what its hook says when it starts. */
  sessionOf?(payload: Fields, place: AgentPlace): Fields;
  /** Found in a transcript that can be resumed. */
  conversation: string;
  /** From the last hook, and the last lines of the transcript that were written in this launch. */
  readTurn(turn: Signal, lines: Fields[]): TurnReading;
  /** What it was told last, if it forgot that when the turn failed. */
  forgotten?(lines: Fields[]): string | undefined;
  /** `directory` is under `ownState`. */
  usage: { directory: string; read: LineReader };
}

/** What `Preset.state` is moved to. */
export function ownState({ stateDir }: AgentPlace): string {
  return `${stateDir}/agent`;
}

/** The hosts in an `mcpServers` setting. */
export function serverHosts(servers: unknown): string[] {
  return hostsOf(Object.values(fields(servers)).flatMap((server) => [fields(server).url, fields(server).httpUrl]));
}

/** An agent, described by its options. */
export interface Preset {
  install: string;
  signIn: string;
  /** What goes before the prompt in the last argument. Joined to an option, a prompt may start with a dash. */
  promptPrefix: string;
  headless: { args: string[]; promptPrefix: string; read(stdout: string): Claim };
  /** With one of these in `cmd`, the agent exits after its turn. */
  oneShot: string[];
  /** Each is the arguments, then the other options that settle the same matter. Only for a confined agent. */
  approvals: [string[], ...string[]][];
  trust: string[];
  effortOption?: string;
  resumeLatest: string[];
  resumeOption: string;
  /** Moves the agent's state, from `replaces` under HOME, into the run. */
  state?: { variable: string; replaces: string };
  /** A login that runs out, under HOME. Agents get it without what renews it, and a keeper has the program renew it. */
  login?: Pick<Login, "vendor" | "package" | "signIn" | "file" | "expiresAt">;
  /** Under HOME: files that may hold a key, which nothing renews. */
  keyFiles: string[];
  /** Under HOME. Each run gets copies. */
  settings: string[];
  /** Without them, crew watches its screen. */
  hooks?: Hooks;
  /** Under HOME, and only read. */
  readable: string[];
  /** Under HOME, and only read: where its login is on macOS, when it cannot be given a copy. */
  onMacos: string[];
  keys: RegExp;
  variables: RegExp;
  hosts: string[];
}

export const USUAL = {
  trust: [],
  keyFiles: [],
  resumeLatest: ["--continue"],
  resumeOption: "--resume",
  settings: [],
  readable: [],
};
export const KEYCHAINS = "Library/Keychains";
export const GOOGLE_SIGN_IN = [
  "oauth2.googleapis.com",
  "www.googleapis.com",
  "accounts.google.com",
  "cloudcode-pa.googleapis.com",
];
