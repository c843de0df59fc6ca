import { renameSync, writeFileSync } from "node:fs";
import type { DeniedHost } from "../../domain/sandbox.ts";
import { deniedFile } from "../layout.ts";
import { followFile } from "./followed-file.ts";
import { log } from "./log.ts";
import type { Destination } from "./policy.ts";

export interface Denials {
  add(to: Destination, reason: string): void;
  /** A host that has been reached since is no longer worth a user's attention. */
  clear(to: Destination): void;
}

const HOST_LIMIT = 200;

/** Keeps a run's most recently denied hosts in the file that `Egress.denied` reads. */
export function openDenials(id: string): Denials {
  const file = deniedFile(id);
  const keyOf = ({ host, port }: Destination): string => `${host} ${port}`;
  const earlier = followFile<DeniedHost[]>(file, JSON.parse)() ?? [];
  const denials = new Map(earlier.map((denial) => [keyOf(denial), denial]));

  // Not replaceFile, which would bring back the directory of a revoked run.
  function save(): void {
    try {
      writeFileSync(`${file}.tmp`, JSON.stringify([...denials.values()]));
      renameSync(`${file}.tmp`, file);
    } catch (error) {
      log(`ERROR ${(error as Error).message}`);
    }
  }

  return {
    add(to, reason): void {
      const count = (denials.get(keyOf(to))?.count ?? 0) + 1;
      denials.delete(keyOf(to));
      denials.set(keyOf(to), { ...to, reason, count, lastAt: Date.now() });
      const [oldest = ""] = denials.keys();
      if (denials.size > HOST_LIMIT) denials.delete(oldest);
      save();
    },
    clear(to): void {
      if (denials.delete(keyOf(to))) save();
    },
  };
}
