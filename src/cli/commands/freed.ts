import type { Removal } from "../../model/worktree.ts";

export function size(bytes: number): string {
  if (bytes < 1e6) return `${Math.round(bytes / 1e3)} kB`;
  return bytes < 1e9 ? `${(bytes / 1e6).toFixed(1)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;
}

/** The closing line of a command that frees disk space. */
export function describeFreed(taken: readonly { bytes: number; removal?: Removal }[], dryRun: boolean): string {
  const total = size(taken.reduce((sum, { bytes }) => sum + bytes, 0));
  if (dryRun) return `Would free ${total}, saving any work first.`;
  const saved = taken.some(({ removal }) => removal && removal.saved.length + removal.keptFiles.length > 0);
  return `Freed ${total}.${saved ? " Work was saved: `crew rescue list` shows it." : ""}`;
}
