import { createHash } from "node:crypto";

/** The directory of one clone's spares. */
export function shelfOf(stateDir: string, clone: string): string {
  return `${stateDir}/spares/${createHash("sha256").update(clone).digest("hex").slice(0, 16)}`;
}
