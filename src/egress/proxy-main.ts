import { existsSync } from "node:fs";
import { withLock } from "../os/lock.ts";
import { FILES } from "./layout.ts";
import { serve } from "./proxy/serve.ts";

/** Long enough for a proxy that is on its way out. One that stays is doing the work. */
const PATIENCE_MS = 2000;

if (!process.argv.includes("--check") && existsSync(FILES.settings)) {
  withLock(FILES.lock, () => new Promise(serve), PATIENCE_MS).catch(() => {});
}
