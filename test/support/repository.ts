import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { type Machine, writeFile } from "./machine.ts";

/** A bare remote, the user's clone of it under `~/dev`, and a second clone from which the base can be moved on. */
export async function createRepository(
  machine: Machine,
  name = "acme/shop",
  files: Record<string, string> = { "README.md": "# shop\n" },
) {
  const remote = join(machine.root, "remotes", `${name}.git`);
  const upstream = join(machine.root, "upstream", name);
  const clone = join(machine.home, "dev", name);
  mkdirSync(remote, { recursive: true });
  await machine.git(remote, "init", "--quiet", "--bare");
  await machine.git(machine.root, "clone", "--quiet", remote, upstream);

  async function push(changes: Record<string, string>, message = "Change the base") {
    for (const [path, content] of Object.entries(changes)) writeFile(join(upstream, path), content);
    await machine.git(upstream, "add", "--all");
    await machine.git(upstream, "commit", "--quiet", "--message", message);
    await machine.git(upstream, "push", "--quiet", "origin", "HEAD");
    return machine.git(upstream, "rev-parse", "HEAD");
  }

  await push(files, "Start");
  await machine.git(machine.root, "clone", "--quiet", `file://${remote}`, clone);
  return { name, remote, upstream, clone, projectDir: join(machine.home, "dev"), push };
}

export type Repository = Awaited<ReturnType<typeof createRepository>>;
