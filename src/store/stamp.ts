import { statSync } from "node:fs";

/** Differs whenever the file has been written or replaced. Undefined when it is missing. */
export function stampOf(path: string): string | undefined {
  const stats = statSync(path, { throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeMs}`;
}
