import { join } from "node:path";
import type { Run } from "../model/run.ts";
import { readIfPresent } from "../os/files.ts";
import { inert } from "../os/text.ts";
import { KEPT_OUTPUT, readInstallLog, readScreen } from "./actions/halt.ts";
import type { Crew } from "./crew.ts";

/** What a run's install step and agent have printed: live while it is there, else as it was kept. Safe to show. */
export async function runOutput(crew: Crew, run: Run): Promise<{ install: string; screen: string }> {
  const site = run.worktree && (await crew.site(run.host).catch(() => undefined));
  const [install, screen] = site ? await Promise.all([readInstallLog(site, run.name), readScreen(site, run.name)]) : [];
  const shown = (live: string | undefined, kept: string): string =>
    crew.redact(inert(live ?? readIfPresent(join(crew.runs.keepDir(run), kept)) ?? "")).trimEnd();
  return { install: shown(install, KEPT_OUTPUT.install), screen: shown(screen, KEPT_OUTPUT.screen) };
}
