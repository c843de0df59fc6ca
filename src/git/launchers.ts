import type { FileWrite, Host } from "../domain/host.ts";
import type { Sandbox } from "../domain/sandbox.ts";
import { execScript } from "../os/shell.ts";
import { type Layout, pathAccess } from "./layout.ts";

/**
 * The scripts through which the host reaches what an agent has had, always inside the sandbox: `shell` runs its
 * stdin, and `serve` answers a fetch from the store. They are files so that a terminal's script can use them too.
 */
export function launcherFiles(sandbox: Sandbox, layout: Layout): FileWrite[] {
  // Without the overlay, since the worktree's folder may be gone. The scripts name their git directory.
  const access = { ...pathAccess(layout, sandbox.canMount, "write"), overlays: [] };
  const policy = sandbox.canMount ? access : { ...access, writable: [...access.writable, layout.store] };
  const programs = {
    shell: ["/bin/sh", "-s"],
    serve: ["git", "-c", "uploadpack.allowAnySHA1InWant=true", "upload-pack", "--strict", layout.store],
  };
  return Object.entries(programs).flatMap(([name, argv]) => {
    const controlDir = `${layout.control}/${name}-sandbox`;
    const { command, files } = sandbox.wrap({ argv, cwd: "/" }, { ...policy, controlDir });
    return [...files, { path: `${layout.control}/${name}`, content: execScript(command) }];
  });
}

/** Writes them again if a power cut has emptied one, and says whether it did. */
export async function restoreLaunchers(host: Host, sandbox: Sandbox, layout: Layout): Promise<boolean> {
  const files = launcherFiles(sandbox, layout);
  const found = await Promise.all(files.map(({ path }) => host.read(path, { limit: 0 })));
  if (!files.some(({ content }, index) => content.length > 0 && found[index]?.size === 0)) return false;
  await host.write(files);
  return true;
}
