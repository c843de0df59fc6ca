import type { Forge } from "../../domain/forge.ts";
import type { Host } from "../../domain/host.ts";

export async function openForge(host: Host): Promise<Forge> {
  return (await import("./github/github.ts")).openGithub(host);
}
