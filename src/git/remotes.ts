import type { Forge, ForgeRepository, ForgeTarget } from "../domain/forge.ts";
import type { Host } from "../domain/host.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import remotesScript from "./sh/remotes.sh";

/** A clone's remotes as git resolves them for one branch. */
export interface Remotes {
  /** The base's remote, and the one that the branch is pushed to. */
  base: string;
  push: string;
  /** What to fetch the pushed branch from: `push`, or its `pushurl`. */
  source: string;
  /** As resolved, then as written. */
  baseUrls: string[];
  pushUrls: string[];
}

export async function readRemotes(host: Host, clone: string, remote: string, branch: string): Promise<Remotes> {
  const result = await host.exec(gitScript(remotesScript, { clone, remote, branch }));
  const output = outputOf(result, `Could not read the remotes of ${clone}`);
  const [push = remote, source = remote] = ["remote", "source"].map((word) => answers(output, word)[0]);
  const urls = (word: string): string[] => [...new Set(answers(output, word))];
  return { base: remote, push, source, baseUrls: urls("base"), pushUrls: urls("push") };
}

export function withoutLogin(url: string): string {
  return url.replace(/^(https?:\/\/)[^/]*@/i, "$1");
}

async function locateAny(forge: Forge, urls: readonly string[]): Promise<ForgeRepository | undefined> {
  for (const url of urls) {
    const repository = await forge.locate(url);
    if (repository !== undefined) return repository;
  }
  return undefined;
}

/** Where a pull request opens, with the fork that holds its branch. Otherwise why none can. */
export async function forgeTarget(forge: Forge, remotes: Remotes): Promise<ForgeTarget | { unknown: string }> {
  const [base, pushed] = await Promise.all([locateAny(forge, remotes.baseUrls), locateAny(forge, remotes.pushUrls)]);
  // A remote that fetches from a mirror, or pushes through one, is known by its other address.
  const [repository, head] = remotes.push === remotes.base ? [base ?? pushed, pushed ?? base] : [base, pushed];
  if (repository !== undefined && head !== undefined) {
    const isFork = head.host !== repository.host || head.owner !== repository.owner || head.name !== repository.name;
    return isFork ? { ...repository, head } : repository;
  }
  const [url = ""] = repository === undefined ? remotes.baseUrls : remotes.pushUrls;
  return { unknown: `crew recognises no forge at ${withoutLogin(url)}` };
}
