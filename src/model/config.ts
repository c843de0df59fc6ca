import type { FindingSeverity, TeamRole } from "./round.ts";

/** The user's config after checking: defaults filled in, `~` expanded, paths absolute. */
export interface ResolvedConfig {
  /** Exactly one of `linear` and `tickets` is set. */
  linear?: LinearConfig;
  tickets?: { directory: string };
  git: GitConfig;
  workspace: WorkspaceConfig;
  orchestrator: OrchestratorConfig;
  models: { default: string; definitions: Record<string, ModelDefinition> };
  prompts: { initial: string };
  team: TeamConfig;
  gates: { timeoutMinutes: number; repositories: Record<string, Record<string, string | false>> };
  delivery: "pull-request" | "approve" | "branch";
  workspaceKind: "auto" | "tmux" | "cmux";
  sandbox: SandboxConfig;
  spares: { perRepository: number; maximumMegabytes: number };
  remote: { secretNames: string[] };
  notifications: NotificationsConfig;
  logging: { file: string };
}

export interface LinearConfig {
  /** As the user wrote it. */
  projectSlug: string;
  /** Its last 12 hex digits, in lower case. */
  slugId: string;
  statuses: { todo: string; inProgress: string; inReview: string; done: string; terminal?: string[] };
  assignee: "anyone" | "me";
  apiUrl: string;
  apiKeyFile?: string;
  /** Where `--watch` listens, on the loopback, for Linear's webhook. */
  webhookPort?: number;
}

export interface GitConfig {
  remote: string;
  defaultBranch?: string;
  fetchTimeoutSeconds: number;
}

export interface WorkspaceConfig {
  projectDir: string;
  knownRepositories: string[];
}

export interface OrchestratorConfig {
  maximumInProgress: number;
  pollIntervalMilliseconds: number;
  pullRequestPollSeconds: number;
  sessionLimitPercentage: number;
  /** Relaunches of an agent that fails. */
  retries: number;
  /** Before the first retry; each later one waits twice as long. */
  retryDelaySeconds: number;
  stallMinutes: number;
  installTimeoutMinutes: number;
  budget: { minutes?: number; tokens?: number };
  minimumFreeMemoryMegabytes: number;
  minimumFreeDiskMegabytes: number;
  ports: { first: number; perRun: number };
}

export interface ModelDefinition {
  cmd: string;
  /** `#rrggbb`. */
  color: string;
  usage?: { codexbar: { provider: string; source: string } };
}

export interface RoleConfig {
  /** A name in `models.definitions`; the default one unless given. */
  agent?: string;
  model?: string;
  effort?: string;
  instructions?: string;
}

export interface TeamConfig extends Partial<Record<TeamRole, RoleConfig>> {
  fixThreshold: FindingSeverity;
  maxRounds: number;
  maxFeedbackTries: number;
  timeoutMinutes: number;
}

export interface SandboxConfig {
  kind: "auto" | "bubblewrap" | "safehouse" | "none";
  readable: string[];
  writable: string[];
  env: string[];
  allowHosts: string[];
}

export interface NotificationsConfig {
  desktop: boolean;
  /** Shell text, given CREW_TICKET, CREW_STATE and CREW_MESSAGE. */
  command?: string;
}
