import { cpus, hostname } from "node:os";
import type { ClockReading } from "../domain/run.ts";
import { readIfPresent } from "./files.ts";

/** Less than this is the clock being kept right, not set. */
export const JUMP_MS = 3000;

let boot: string | undefined;
const startedAt = Number(process.hrtime.bigint()) / 1e6 - performance.now();

/** On macOS, Node's monotonic clock runs on during sleep. The time that the processors account for does not. */
function processorMs(): number {
  return Math.max(0, ...cpus().map(({ times }) => times.user + times.nice + times.sys + times.idle));
}

/** `awake` is the same in every process until the machine restarts. */
export function readClock(): ClockReading {
  boot ??= readIfPresent("/proc/sys/kernel/random/boot_id")?.trim() ?? hostname();
  const awake = process.platform === "darwin" ? processorMs() : Math.round(startedAt + performance.now());
  return { boot, wall: Date.now(), awake };
}

/** How far the wall clock has moved beyond the time that the machine was awake: negative when it was set back. */
export function jumpBetween(then: ClockReading, now: ClockReading): number {
  const awake = then.boot === now.boot ? Math.max(0, now.awake - then.awake) : 0;
  const jump = now.wall - then.wall - awake;
  return Math.abs(jump) < JUMP_MS ? 0 : jump;
}

/** Gives a function that says whether the clock has jumped since that function last said so. */
export function jumpWatch(): () => boolean {
  let last = readClock();
  return () => {
    const now = readClock();
    if (jumpBetween(last, now) === 0) return false;
    last = now;
    return true;
  };
}
