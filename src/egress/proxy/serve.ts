import { spawn } from "node:child_process";
import { existsSync, rmSync, watch, writeFileSync } from "node:fs";
import { listIfPresent, readIfPresent } from "../../os/files.ts";
import { FILES } from "../layout.ts";
import { SUPERVISOR_NAME, SUPERVISOR_SCRIPT } from "../supervisor.ts";
import { log } from "./log.ts";
import { type RunService, serveRun } from "./run-service.ts";

const TICK_MS = 1000;
/** Covers the time from a grant to its sandbox, and from one of a run's sandboxes to the next. */
const IDLE_MS = 60_000;

/** Serves every grant in the current directory, and ends the process when no sandbox is left. */
export function serve(): void {
  const supervisor = process.ppid;
  const services = new Map<string, RunService>();
  let isPending = false;

  function followGrants(): void {
    const ids = new Set(listIfPresent(FILES.grants).flatMap((name) => /^(\w+)\.json$/.exec(name)?.[1] ?? []));
    for (const id of ids) if (!services.has(id)) services.set(id, serveRun(id));
    for (const [id, service] of services) {
      if (ids.has(id)) service.refresh();
      else {
        service.close();
        services.delete(id);
      }
    }
  }

  function isNeeded(): boolean {
    followGrants();
    return [...services.values()].map((service) => service.lastNeededAt()).some((at) => Date.now() - at < IDLE_MS);
  }

  function stop(): never {
    for (const service of services.values()) service.close();
    process.exit(0);
  }

  function tick(): void {
    isPending = false;
    if (!existsSync(FILES.settings)) stop();
    if (!isNeeded()) {
      // A grant made after this finds no supervisor and starts one; one made before it is seen by the second look.
      rmSync(FILES.supervisor, { force: true });
      if (!isNeeded()) stop();
    }
    if (process.ppid !== supervisor) {
      log("RESTART the supervisor was killed");
      spawn("/bin/sh", ["-c", SUPERVISOR_SCRIPT, SUPERVISOR_NAME], { detached: true, stdio: "ignore" });
      stop();
    }
    if (readIfPresent(FILES.supervisor) !== `${supervisor}\n`) writeFileSync(FILES.supervisor, `${supervisor}\n`);
  }

  function tickSoon(): void {
    if (!isPending) setImmediate(tick);
    isPending = true;
  }

  // One run's trouble must not cut the others' connections.
  process.on("uncaughtException", (error) => log(`ERROR ${error.stack}`));
  log(`START pid=${process.pid}`);
  setInterval(tick, TICK_MS);
  tickSoon();
  watch(FILES.grants, tickSoon);
}
