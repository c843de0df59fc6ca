import type { Removal } from "../../../domain/worktree.ts";
import { size } from "../../../text/kept-files.ts";

/** What was moved aside still takes up its space. */
export function bytesFreed(taken: readonly { bytes: number; removal?: Removal }[]): number {
  const kept = (removal: Removal | undefined): number => removal?.kept?.reduce((sum, { bytes }) => sum + bytes, 0) ?? 0;
  return taken.reduce((sum, { bytes, removal }) => sum + Math.max(0, bytes - kept(removal)), 0);
}

/** The closing line of a command that frees disk space. */
export function describeFreed(taken: readonly { bytes: number; removal?: Removal }[], dryRun: boolean): string {
  const total = size(bytesFreed(taken));
  if (dryRun) return `Would free ${total}, saving any work first.`;
  const saved = taken.some(({ removal }) => removal && removal.saved.length + removal.keptFiles.length > 0);
  return `Freed ${total}.${saved ? " Work was saved: `crew rescue list` shows it." : ""}`;
}
