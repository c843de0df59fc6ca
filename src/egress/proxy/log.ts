import { appendFileSync, renameSync, statSync } from "node:fs";
import { FILES } from "../layout.ts";

const LOG_LIMIT = 4 * 1024 * 1024;

/** One older file is kept, so the log never takes more than twice the limit. */
export function log(line: string): void {
  try {
    const size = statSync(FILES.log, { throwIfNoEntry: false })?.size ?? 0;
    if (size > LOG_LIMIT) renameSync(FILES.log, `${FILES.log}.1`);
    appendFileSync(FILES.log, `${new Date().toISOString()} ${line.replace(/\p{Cc}/gu, " ")}\n`, { mode: 0o600 });
  } catch {
    // A full disk must not take the network away.
  }
}
