import { join } from "node:path";
import { openSandbox } from "../../src/adapters/sandboxes/registry.ts";
import { runPaths } from "../../src/domain/run-paths.ts";
import { openWorktrees } from "../../src/git/worktrees.ts";
import { shellCommand } from "../../src/os/shell.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";

export const FILES = { "README.md": "# shop\n", ".gitignore": ".env\nnode_modules\n" };
export const commit = (name: string) => `echo ${name} >${name} && git add ${name} && git commit -qm ${name}`;

/** A repository, and one run's worktree that is located but not yet made. */
export async function useRig({
  kind = "auto",
  files = FILES,
  name = "acme/it's shop",
}: {
  kind?: "auto" | "none";
  files?: Record<string, string>;
  name?: string;
} = {}) {
  const machine = useMachine();
  const repository = await createRepository(machine, name, files);
  const host = machine.host();
  const sandbox = await openSandbox(host, { kind, readable: [], writable: [], env: [], allowHosts: [] }, []);
  const open = (git = {}) =>
    openWorktrees({
      host,
      sandbox,
      projectDir: repository.projectDir,
      git: { remote: "origin", fetchTimeoutSeconds: 30, ...git },
      branchPrefix: "jo",
    });
  const worktrees = open();
  const worktree = worktrees.locate(repository.name, "eng-1");
  const paths = runPaths(host.stateDir, worktree.run);
  const keepDir = join(machine.root, "kept");

  async function shell(cwd: string, script: string) {
    const result = await machine.run(["sh", "-ec", script], { cwd });
    if (result.exitCode !== 0) throw new Error(`${script}: ${result.all}`);
    return result.stdout;
  }

  return {
    machine,
    repository,
    host,
    sandbox,
    open,
    worktrees,
    worktree,
    paths,
    keepDir,
    shell,
    create: async () => worktrees.create(worktree, await worktrees.fetchBase(repository.name)),
    sync: () => worktrees.sync(worktree),
    remove: () => worktrees.remove(worktree, keepDir),
    inClone: (script: string) => shell(repository.clone, script),
    person: (script: string) => shell(worktree.path, script),
    async agent(script: string) {
      const policy = { ...worktrees.access(worktree, "write"), controlDir: paths.control, home: paths.home };
      const { command, files } = sandbox.wrap({ ...shellCommand(`set -e; ${script}`), cwd: worktree.path }, policy);
      await host.write(files);
      const result = await host.exec(command);
      if (result.exitCode !== 0) throw new Error(`${script}: ${result.stdout}${result.stderr}`);
      return result.stdout.trimEnd();
    },
  };
}
