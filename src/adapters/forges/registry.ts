import type { Forge } from "../../domain/forge.ts";
import type { Host } from "../../domain/host.ts";
import { combineForges } from "./common/combine.ts";

const FORGES: ((host: Host) => Promise<Forge>)[] = [
  async (host) => (await import("./github/github.ts")).openGithub(host),
];

export async function openForge(host: Host): Promise<Forge> {
  return combineForges(await Promise.all(FORGES.map((open) => open(host))));
}
