import type { Host } from "../model/host.ts";

/** Whether the host's PATH has a file of this name. It starts no process, and costs a runner one round trip. */
export async function isOnPath(host: Host, program: string): Promise<boolean> {
  const directories = (host.env.PATH ?? "").split(":").filter((directory) => directory.startsWith("/"));
  const files = await Promise.all(directories.map((directory) => host.read(`${directory}/${program}`, { limit: 0 })));
  return files.some((file) => file !== undefined);
}
