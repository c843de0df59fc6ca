import { join } from "node:path";
import type { Agent, Role } from "../../model/agent.ts";
import { type RoleUsage, type Run, worktreeOf } from "../../model/run.ts";
import { agentPlace, runPaths } from "../../model/run-paths.ts";
import type { Site } from "../../model/site.ts";
import { replaceFile } from "../../os/files.ts";
import { endProcesses } from "../../os/processes.ts";
import { decodeText, inert, lastLines } from "../../os/text.ts";
import { withLaunch } from "../../plan/transitions.ts";
import { processToken } from "../launch/confine.ts";
import { launchFiles } from "../launch/script.ts";
import type { RunHandle } from "../run-handle.ts";

const KEPT_SCROLLBACK = 2000;
const KEPT_INSTALL_BYTES = 1024 * 1024;
const LINES_IN_RECORD = 60;

export const KEPT_OUTPUT = { install: "install.log", screen: "screen.txt" } as const;

export async function readInstallLog(site: Site, run: string): Promise<string | undefined> {
  const slice = await site.host.read(launchFiles(site.host, run, 0).installLog, { offset: -KEPT_INSTALL_BYTES });
  return slice && decodeText(slice.content);
}

export async function readScreen(site: Site, run: string): Promise<string | undefined> {
  return site.terminal.capture(run, KEPT_SCROLLBACK).catch(() => undefined);
}

/** The run's usage, with this role's read afresh. Its agent also gets to look after its login. */
export async function usageWith(site: Site, run: Run, role: Role, agent: Agent): Promise<RoleUsage[]> {
  const place = agentPlace(runPaths(site.host.stateDir, run.name), role, worktreeOf(run).path);
  const [usage] = await Promise.all([agent.usage(place), agent.tend(place)]);
  return [...run.usage.filter((each) => each.role !== role), ...usage.map((each) => ({ ...each, role }))];
}

export async function measure(handle: RunHandle): Promise<void> {
  const { run } = handle;
  const measuredAt = Date.now();
  const site = await handle.site();
  handle.update({ measuredAt, usage: await usageWith(site, run, "developer", await site.agent(run.model)) });
}

export async function halt(handle: RunHandle): Promise<void> {
  const { crew, run } = handle;
  const { launch } = run;
  if (launch === undefined || launch.phase === "ended") return;
  const site = await handle.site();
  const [screen, install] = await Promise.all([readScreen(site, run.name), readInstallLog(site, run.name)]);
  const keep = (name: string, text: string | undefined): string | undefined => {
    const clean = crew.redact(inert(text ?? "")).trim();
    if (clean !== "") replaceFile(join(crew.runs.keepDir(run), name), `${clean}\n`);
    return clean || undefined;
  };
  const kept = { install: keep(KEPT_OUTPUT.install, install), screen: keep(KEPT_OUTPUT.screen, screen) };

  // The steps go first, so that a script that is only now starting finds nothing to run.
  await site.host.exec({
    argv: ["rm", "-f", ...Object.values(launchFiles(site.host, run.name, launch.sequence).steps)],
  });
  await endProcesses(site.host, processToken(site, run.name));
  await measure(handle).catch((error: unknown) => crew.log.debug("usage could not be read", { error: String(error) }));

  const { exitCode } = launch;
  const output = (launch.startedAt === undefined ? kept.install : undefined) ?? kept.screen ?? "";
  const wentBadly = (exitCode ?? 0) !== 0 || run.state === "failed" || run.state === "waiting";
  const lastFailure = wentBadly ? { exitCode, output: lastLines(output, LINES_IN_RECORD) } : run.lastFailure;
  handle.update({ ...withLaunch(run, { phase: "ended" }), lastFailure });
  const summary = exitCode === undefined ? "its processes were ended" : `exited with code ${exitCode}`;
  handle.event("agent.exited", summary, { routine: true, payload: { exitCode } });
}
