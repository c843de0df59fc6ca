import { mkdirSync } from "node:fs";
import { release } from "node:os";
import packageJson from "../../../package.json" with { type: "json" };
import { findConfig } from "../../config/load.ts";
import { allPass, type Check, trying } from "../../domain/check.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import { runPaths } from "../../domain/run-paths.ts";
import type { Crew } from "../../engine/crew.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import type { Workspace } from "../../jobs/workspace.ts";
import { localHost, openTerminal } from "../../wiring.ts";
import { createThrowAway, type ThrowAway } from "../demo/throw-away.ts";
import { openLocalSite, privateDirectories } from "../sites.ts";
import { tryLocks, tryProcesses } from "./processes.ts";
import { PRIVATE_VARIABLE, trySandbox } from "./sandbox.ts";
import { tryService } from "./service.ts";
import { tryTerminal } from "./terminal.ts";

const RUN = "selftest";

/** It holds no secret or path of the user's home, so that it can be pasted into a bug report. */
export interface MachineTest {
  ok: boolean;
  /** The versions of crew, Node and the system. */
  system: string;
  checks: Check[];
}

export const hasConfig = (): boolean => findConfig() !== undefined;

export async function describeSystem(): Promise<string> {
  const host = localHost();
  const ask = async (...argv: string[]): Promise<string> => (await host.exec({ argv })).stdout.split("\n")[0] ?? "";
  const isMac = host.platform === "darwin";
  const [version, ...tools] = await Promise.all([
    isMac ? ask("sw_vers", "-productVersion") : release(),
    ask("git", "--version"),
    ask(isMac ? "safehouse" : "bwrap", "--version"),
  ]);
  const system = `${isMac ? "macOS" : "Linux"} ${version || release()} ${host.arch}`;
  return [`crew ${packageJson.version}`, system, `Node ${process.versions.node}`, ...tools.filter(Boolean)].join(", ");
}

async function openWorkspace(sample: ThrowAway, crew: Crew, host: Host, own = crew.config): Promise<Workspace> {
  const alsoHidden = privateDirectories(localHost(), own);
  const site = await openLocalSite(host, { ...crew.config, workspaceKind: "auto" }, host.env, { alsoHidden });
  const { home, control } = runPaths(host.stateDir, RUN);
  const path = `${sample.clone}-${RUN}`;
  for (const directory of [path, home]) mkdirSync(directory, { recursive: true });
  return {
    // A job waits for a terminal that answers, whose fault would then be put down to the sandbox.
    site: {
      ...site,
      terminal: { ...site.terminal, list: async () => ({ generation: undefined, terminals: new Map() }) },
    },
    owner: { run: RUN, ticket: RUN, hosts: [], ports: await freePortBlock(crew.config.orchestrator.ports, [], path) },
    ...{ path, home, control },
    access: () => ({ readable: [], writable: [path], overlays: [], protected: [] }),
  };
}

/** Tries what crew takes for granted about this machine, with the user's settings if there are any, and no agent. */
export async function tryMachine(
  own: ResolvedConfig | undefined,
  { stop, onChecks }: { stop: AbortSignal; onChecks(checks: Check[]): void },
): Promise<Omit<MachineTest, "system">> {
  const sample = await createThrowAway({ "README.md": "A sample.\n" });
  const host = localHost({ ...sample.env, [PRIVATE_VARIABLE]: "1" });
  const crew = sample.open({}, () => {}, { own });
  const anonymous = (text: string): string =>
    crew.redact(text).replaceAll(sample.root, "<temporary>").replaceAll(`${host.home}/`, "~/");
  const checks: Check[] = [];
  async function part(name: string, attempt: () => Promise<Check | Check[]>): Promise<boolean> {
    const found = stop.aborted ? [] : await trying(name, attempt);
    // What Ctrl-C cut short is no finding.
    if (stop.aborted) return false;
    const worded = found.map((check) => ({
      ...check,
      detail: anonymous(check.detail),
      ...(check.result !== "pass" && { remedy: anonymous(check.remedy) }),
    }));
    checks.push(...worded);
    onChecks(worded);
    return allPass(found);
  }

  try {
    const workspace = await openWorkspace(sample, crew, host, own);
    const isConfining = await part("sandbox", () => workspace.site.sandbox.check());
    if (isConfining) {
      await part("sandbox", () => trySandbox(workspace, crew.config.sandbox, stop));
      await part("processes", () => tryProcesses(workspace, stop));
    }
    await part("locks", () => tryLocks(host.stateDir));
    await part("terminal", async () =>
      tryTerminal(await openTerminal(host, own?.workspaceKind ?? "auto"), sample.root, stop),
    );
    if (isConfining) await part("service", () => tryService(sample, crew, host, stop));
    else
      await part("not tried", async () => ({
        name: "not tried",
        result: "warn",
        detail: "network, file watching, processes and the service",
        remedy: "They need a sandbox that starts.",
      }));
  } finally {
    await sample.dispose(crew);
  }
  return { ok: !stop.aborted && allPass(checks), checks };
}
