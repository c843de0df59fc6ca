import { createHash } from "node:crypto";
import type { RepositorySettings } from "../../domain/worktree.ts";

const digest = (text: string): string => createHash("sha256").update(text).digest("hex").slice(0, 16);

/** The directory of one clone's spares. */
export function shelfOf(stateDir: string, clone: string): string {
  return `${stateDir}/spares/${digest(clone)}`;
}

export function settingsStamp({ install, copy }: RepositorySettings, environment: string): string {
  return digest(JSON.stringify([install, copy, environment]));
}
