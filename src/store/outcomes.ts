import { createHash } from "node:crypto";
import { join } from "node:path";
import { isTransient } from "../domain/errors.ts";
import { replaceFile } from "../os/files.ts";
import { withLock } from "../os/lock.ts";
import { readOr } from "./queue.ts";

const OUTCOMES_KEPT = 200;

/**
 * Does the work once for each key. Asked again, by any crew process, it gives the first outcome. The work may keep an
 * outcome early, which stands if the process dies before the work ends.
 */
export function onceForKey<Outcome>(
  stateDir: string,
  key: string,
  work: (keep: (outcome: Outcome) => Promise<void>) => Promise<Outcome>,
): Promise<Outcome> {
  const path = join(stateDir, "commands.json");
  const id = createHash("sha256").update(key).digest("hex");
  const kept = (): [string, Outcome][] => readOr(path, []);
  async function keep(outcome: Outcome): Promise<void> {
    const write = (): void => replaceFile(path, JSON.stringify([...kept(), [id, outcome]].slice(-OUTCOMES_KEPT)));
    // A full disk must not hide what was done.
    await withLock(join(stateDir, "locks", "commands"), write).catch((error: unknown) => {
      if (!isTransient(error)) throw error;
    });
  }
  // Commands with other keys go on side by side, but for the few that share a lock.
  return withLock(join(stateDir, "locks", `command-${id.slice(0, 3)}`), async () => {
    const earlier = kept().findLast(([each]) => each === id);
    if (earlier) return earlier[1];
    const outcome = await work(keep);
    await keep(outcome);
    return outcome;
  });
}
