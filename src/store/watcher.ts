import { randomUUID } from "node:crypto";
import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { listIfPresent } from "../os/files.ts";
import { type Release, tryLock, withLock } from "../os/lock.ts";

// Each watching crew holds a lock of its own, which a file names. Trying a lock that is held does nothing to it,
// and one that can be taken belonged to a crew that has died.
const directoryIn = (stateDir: string): string => join(stateDir, "watchers");

/** One process at a time, so that one that is only trying a lock is never taken for its holder. */
function inTurn<T>(stateDir: string, work: () => Promise<T>): Promise<T> {
  return withLock(join(stateDir, "locks", "watchers"), work);
}

/** Makes `isWatching` true until the release, or until this process dies. */
export function announceWatching(stateDir: string): Promise<Release> {
  const path = join(directoryIn(stateDir), randomUUID());
  return inTurn(stateDir, async () => {
    const release = await tryLock(path);
    writeFileSync(path, "", { mode: 0o600 });
    return (): void => {
      rmSync(path, { force: true });
      release?.();
    };
  });
}

/** Whether any `crew run --watch` is running on this state directory. */
export async function isWatching(stateDir: string): Promise<boolean> {
  const directory = directoryIn(stateDir);
  if (listIfPresent(directory).length === 0) return false;
  return inTurn(stateDir, async () => {
    for (const name of listIfPresent(directory)) {
      const release = await tryLock(join(directory, name));
      if (release === undefined) return true;
      rmSync(join(directory, name), { force: true });
      release();
    }
    return false;
  });
}
