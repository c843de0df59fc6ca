import { createHash } from "node:crypto";
import { closeSync, constants, mkdirSync, openSync, realpathSync } from "node:fs";
import { createServer } from "node:net";
import { basename, dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { CrewError } from "../domain/errors.ts";

export type Release = () => void;

const O_EXLOCK = 0x20;
// Node versions differ in how they pad a shorter name, and would then not exclude each other.
const ABSTRACT_NAME_LENGTH = 108;

function lockBySocket(path: string): Promise<Release | undefined> {
  const digest = createHash("sha256").update(path).digest("hex");
  return new Promise((resolve, reject) => {
    const server = createServer((socket) => socket.destroy()).unref();
    server.once("error", (error: NodeJS.ErrnoException) =>
      error.code === "EADDRINUSE" ? resolve(undefined) : reject(error),
    );
    server.listen(`\0groundcrew-${digest}`.padEnd(ABSTRACT_NAME_LENGTH, "-"), () => resolve(() => server.close()));
  });
}

function lockByOpening(path: string): Release | undefined {
  try {
    const descriptor = openSync(path, constants.O_CREAT | constants.O_RDWR | constants.O_NONBLOCK | O_EXLOCK, 0o600);
    return () => closeSync(descriptor);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "EAGAIN") return undefined;
    throw error;
  }
}

/**
 * Takes the lock named by `path`, or gives undefined if it is held. The kernel holds it (an abstract socket on
 * Linux, O_EXLOCK on macOS), so it dies with its holder and is never stale.
 */
export async function tryLock(path: string): Promise<Release | undefined> {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  const real = join(realpathSync.native(dirname(path)), basename(path));
  return process.platform === "darwin" ? lockByOpening(real) : lockBySocket(real);
}

export async function withLock<T>(path: string, work: () => T | Promise<T>, patienceMs = 120_000): Promise<T> {
  const deadline = performance.now() + patienceMs;
  for (let pause = 1; performance.now() < deadline; pause = Math.min(pause * 2, 25)) {
    const release = await tryLock(path);
    if (release === undefined) {
      await sleep(pause);
      continue;
    }
    try {
      return await work();
    } finally {
      release();
    }
  }
  throw new CrewError(`Another crew process is still busy with ${basename(path)}`, {
    kind: "unavailable",
    remedy: "Try again in a moment.",
  });
}
