import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { openSandbox } from "../../src/adapters/sandboxes/registry.ts";
import type { SandboxConfig } from "../../src/domain/config.ts";
import type { SandboxPolicy } from "../../src/domain/sandbox.ts";
import type { Machine } from "../support/machine.ts";

/** A sandbox with a worktree and a run's home, as crew lays them out. */
export async function sandboxOn(machine: Machine, config: Partial<SandboxConfig> = {}, host = machine.host()) {
  const projects = join(machine.home, "projects");
  const worktree = join(projects, "shop-eng-1");
  const home = join(machine.stateDir, "work/eng-1/home");
  const controlDir = join(machine.stateDir, "work/eng-1/control");
  for (const directory of [worktree, home, controlDir]) mkdirSync(directory, { recursive: true });
  const sandbox = await openSandbox(
    host,
    { kind: "bubblewrap", readable: [], writable: [], env: [], allowHosts: [], ...config },
    [projects, machine.stateDir],
  );
  const wrap = (script: string, policy: Partial<SandboxPolicy> = {}, env = {}) =>
    sandbox.wrap(
      { argv: ["/bin/sh", "-c", script], cwd: worktree, env },
      { readable: [], writable: [worktree], overlays: [], protected: [], home, controlDir, ...policy },
    );
  async function sh(script: string, policy: Partial<SandboxPolicy> = {}, { env = {}, input = "" } = {}) {
    const { command, files } = wrap(script, policy, env);
    await host.write(files);
    return host.exec(command, { input });
  }
  return { sandbox, projects, worktree, home, wrap, sh };
}
