import type { Check } from "./check.ts";
import type { PreparedCommand } from "./host.ts";

export const ROLES = ["developer", "lead", "designer", "tester", "reviewer"] as const;
export type Role = (typeof ROLES)[number];

/** One role's place in one run. */
export interface AgentPlace {
  worktree: string;
  /** Written by crew, read-only in the sandbox. */
  inputDir: string;
  /** The agent's own, and so untrusted. crew makes it and never writes inside it from the host. */
  stateDir: string;
}

export interface AgentRequest extends AgentPlace {
  /** Counts this role's launches in the run, so that one launch's signals are never taken for another's. */
  sequence: number;
  /** Any size and content. With an empty one, an interactive agent only opens and waits. */
  prompt: string;
  /** Continues this conversation. Only ever a value that `observe` or `readAnswer` gave. */
  sessionId?: string;
  /** False when the sandbox is `none`. */
  confined: boolean;
}

export interface HeadlessRequest extends AgentRequest {
  model?: string;
  effort?: string;
  /** The worktree is what is being judged, so the agent must not take settings, hooks or servers from it. */
  judging?: boolean;
}

/** The command runs in the worktree, inside a sandbox that also grants these. */
export interface AgentLaunch extends PreparedCommand {
  readable: string[];
  writable: string[];
  hosts: string[];
}

export type Activity =
  | { kind: "working" }
  /** With `dialog`, a key sent now would answer it, so messages must wait. */
  | { kind: "asking"; question: string; dialog: boolean }
  | { kind: "finished"; summary: string }
  | { kind: "out-of-quota"; resetsAt: number | undefined }
  /**
   * The turn ended on an error, such as the model API's, and the agent is still open. With `hasOldLogin`, it was refused
   * for a token that has been renewed since, which it reads only when it starts.
   */
  | { kind: "errored"; message: string; hasOldLogin?: boolean };

export interface AgentReport {
  activity: Activity;
  /** When the agent last gave a sign of progress; undefined if it has no signals, or none yet. */
  activeAt: number | undefined;
  /** Set once there is a conversation that a later launch can continue. */
  sessionId: string | undefined;
  /** The `messageTag`s found in what was submitted during this launch. */
  received: string[];
  /** A message typed now would wait inside the agent, where it gives no sign and is lost with the process. */
  isDeaf?: boolean;
}

export interface ObserveRequest extends AgentPlace {
  sequence: number;
  /** It was given no prompt, so until a turn begins it is at rest, not starting work. */
  unprompted?: boolean;
  /** Undefined when the terminal does not say. */
  paneTitle: string | undefined;
  /** Costs a process, so it is for when signals cannot tell. */
  screen(): Promise<string | undefined>;
}

export interface TokenUsage {
  /** The model API's own name for it. */
  model: string;
  /** `YYYY-MM-DD`, in local time. */
  day: string;
  /** Without cached tokens. */
  input: number;
  output: number;
  cacheRead: number;
  cacheWrite: number;
  costUsd?: number;
}

export interface HeadlessAnswer {
  /** The final message; undefined when the agent failed, whatever its exit code. */
  text: string | undefined;
  error: string | undefined;
  /** Set when that error is its usage limit. */
  quotaStop?: { resetsAt: number | undefined };
  sessionId: string | undefined;
}

/** A coding CLI on one host. */
export interface Agent {
  /** Whether it stays open after a turn and takes typed messages. A plain agent is started again for each. */
  readonly interactive: boolean;
  /** Whether it can take the Enter after a paste for part of the text. Enter does nothing in its empty input box. */
  readonly missesEnter?: boolean;
  launch(request: AgentRequest): Promise<AgentLaunch>;
  /** Runs one prompt to its end with no terminal; `readAnswer` reads its stdout. */
  launchHeadless(request: HeadlessRequest): Promise<AgentLaunch>;
  readAnswer(stdout: string, exitCode: number): HeadlessAnswer;
  /** Changes nothing, and is cheap enough for twice a second. */
  observe(request: ObserveRequest): Promise<AgentReport>;
  /** Totals over every launch in this place. */
  usage(place: AgentPlace): Promise<TokenUsage[]>;
  /** Makes sure that the login is still being renewed for running agents. Takes nothing from the place. */
  tend(place: AgentPlace): Promise<void>;
  /** The secret values of the logins that a sandbox has been given in this place, earlier ones included. */
  loginSecrets?(place: AgentPlace): Promise<string[]>;
  installed(): Promise<boolean>;
  check(): Promise<Check[]>;
}

/** How much of a model's session quota is used, from 0 to 100; undefined when that is not known. */
export interface QuotaMeter {
  sessionUse(model: string): Promise<number | undefined>;
  check(): Promise<Check[]>;
}

/** Goes in the line typed before a message, so that the agent's signals can confirm it. */
export function messageTag(id: string): string {
  return `[crew:${id}]`;
}

export const MESSAGE_TAG_PATTERN = /\[crew:[0-9a-f]{8}\]/g;
