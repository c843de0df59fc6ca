import type { FindingSeverity, TeamRole } from "./round.ts";

/** The user's config after checking: defaults filled in, `~` expanded, paths absolute. */
export interface ResolvedConfig {
  /** Exactly one of `linear` and `tickets` is set. */
  linear?: LinearConfig;
  tickets?: { directory: string };
  source: Source;
  git: GitConfig;
  workspace: WorkspaceConfig;
  orchestrator: OrchestratorConfig;
  models: { default: string; definitions: Record<string, ModelDefinition> };
  prompts: { initial: string };
  team: TeamConfig;
  gates: {
    timeoutMinutes: number;
    whenBaseFails: "deliver" | "hold";
    repositories: Record<string, Record<string, string | false>>;
  };
  delivery: "pull-request" | "approve" | "branch";
  workspaceKind: "auto" | "tmux" | "cmux";
  sandbox: SandboxConfig;
  spares: { perRepository: number; maximumMegabytes: number };
  rescue: { keepBulkyDays: number };
  remote: RemoteConfig;
  notifications: NotificationsConfig;
  logging: { file: string };
}

/** The configured place that tickets come from. */
export interface Source {
  name: string;
  /** Its tracker. */
  kind: string;
  /** Under a config with another identity, the tickets of active runs would seem to be gone. */
  identity: string;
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
  maximumFileMegabytes: number;
}

export interface WorkspaceConfig {
  projectDir: string;
  knownRepositories: string[];
}

export interface OrchestratorConfig {
  maximumInProgress: number;
  countOthers: boolean;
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

export interface RunnerSettings {
  /** A Sprite's name, or an SSH host or alias. */
  name: string;
  provider: "sprite" | "ssh";
  /** As `ssh -F`. */
  sshConfigFile?: string;
  /** On the runner: absolute, or relative to its home. */
  repoRoot: string;
  worktreeRoot: string;
  /** Most runs that hold a slot there. */
  capacity?: number;
  /** The machine itself confines its agents. A Sprite always does. */
  isSandbox?: boolean;
}

export interface RemoteConfig {
  /** The runner that commands mean when they are given none. */
  runnerName: string;
  /** Where tickets go. Never empty. */
  runners: RunnerSettings[];
  /** For a runner that is not in the list. */
  defaults: Omit<RunnerSettings, "name">;
  /** Whether the user has named a runner or a provider. */
  configured: boolean;
  owner?: string;
  secretNames: string[];
}

export interface NotificationsConfig {
  desktop: boolean;
  /** Shell text, given CREW_TICKET, CREW_STATE and CREW_MESSAGE. */
  command?: string;
}
