import type { Host } from "../domain/host.ts";
import type { Worktree } from "../domain/worktree.ts";
import { answers, gitScript, outputOf } from "./script.ts";
import traces from "./sh/traces.sh";

/** What runs have left on a host, by the word that sh/traces.sh gives it. Takes one worktree of each repository. */
export async function listTraces(host: Host, worktrees: readonly Worktree[]): Promise<(word: string) => string[]> {
  const places = worktrees.flatMap(({ clone, path }) => [clone, path]);
  const result = await host.exec(gitScript(traces, { state: host.stateDir, secrets: host.secretDir }, ...places));
  const output = outputOf(result, "Could not look for what runs have left");
  return (word) => answers(output, word);
}
