import type * as z from "zod";
import type { coreShape } from "./config/core.ts";

export type { ModelDefinition } from "./config/models.ts";

/** The user's config after checking: defaults filled in, `~` expanded, paths absolute. */
export interface ResolvedConfig extends z.output<z.ZodObject<ReturnType<typeof coreShape>>> {
  source: Source;
}

/** The configured place that tickets come from. */
export interface Source {
  name: string;
  /** Its tracker. */
  kind: string;
  /** Only its tracker reads them. */
  options: unknown;
  /** Under a config with another identity, the tickets of active runs would seem to be gone. */
  identity: string;
  /** The variables that it reads. */
  variables: string[];
  /** Each holds one secret. */
  secretFiles: string[];
  /** Where it keeps tickets on this machine. No sandbox may see them. */
  folders: string[];
}

export type GitConfig = ResolvedConfig["git"];
export type WorkspaceConfig = ResolvedConfig["workspace"];
export type OrchestratorConfig = ResolvedConfig["orchestrator"];
export type TeamConfig = ResolvedConfig["team"];
export type RoleConfig = NonNullable<TeamConfig["lead"]>;
export type SandboxConfig = ResolvedConfig["sandbox"];
export type RemoteConfig = ResolvedConfig["remote"];
export type RunnerSettings = RemoteConfig["defaults"] & Partial<RemoteConfig["runners"][number]> & { name: string };
export type NotificationsConfig = ResolvedConfig["notifications"];
