import type { Forge } from "../../domain/forge.ts";
import type { Host } from "../../domain/host.ts";
import { combineForges } from "./common/combine.ts";

/** `program` is what the adapter runs. */
const FORGES = [{ program: "gh", open: async (host: Host) => (await import("./github/github.ts")).openGithub(host) }];

export const FORGE_PROGRAMS = FORGES.map(({ program }) => program);

export async function openForge(host: Host): Promise<Forge> {
  return combineForges(await Promise.all(FORGES.map(({ open }) => open(host))));
}
