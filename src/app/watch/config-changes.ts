import { statSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const LOOK_EVERY_MS = 400;

/**
 * Changes whenever the file that the path leads to does. Looking it up by name each time follows an editor that
 * saves by renaming and a link that is pointed elsewhere, both of which lose a file-system watch.
 */
export function fileStamp(path: string): string {
  try {
    const { ino, size, ctimeMs } = statSync(path);
    return `${ino} ${size} ${ctimeMs}`;
  } catch {
    return "unreadable";
  }
}

/** Yields after each edit, once the file has stood still for a moment, so that half a save is not read. */
export async function* edits(path: string, loaded: string, stop: AbortSignal): AsyncGenerator<void> {
  let [taken, last] = [loaded, loaded];
  for (;;) {
    await sleep(LOOK_EVERY_MS, undefined, { signal: stop }).catch(() => {});
    if (stop.aborted) return;
    const stamp = fileStamp(path);
    if (stamp === last && stamp !== taken) {
      taken = stamp;
      yield;
    }
    last = stamp;
  }
}
