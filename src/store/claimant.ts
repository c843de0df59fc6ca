import { randomUUID } from "node:crypto";
import { join } from "node:path";
import { readIfPresent, replaceFile } from "../os/files.ts";
import { withLock } from "../os/lock.ts";

/** Names this state directory in claims. A machine's name would not do: it changes, and two can share one. */
export async function claimantId(stateDir: string): Promise<string> {
  const path = join(stateDir, "claimant");
  const create = (): string => {
    const id = randomUUID();
    replaceFile(path, id, { durable: true });
    return id;
  };
  return readIfPresent(path) || withLock(join(stateDir, "locks", "claimant"), () => readIfPresent(path) || create());
}
