import type { Host } from "../domain/host.ts";
import type { Objection } from "../domain/round.ts";
import { answers, gitScript, LONG_TIMEOUT_MS, outputOf } from "./script.ts";
import decrypted from "./sh/decrypted.sh";
import unfiltered from "./sh/unfiltered.sh";
import usedFilters from "./sh/used-filters.sh";

const MAX_NAMED = 50;

/** The files in unpublished commits that got past their filter, such as clear text where git-crypt should encrypt. */
export async function unfilteredFiles(
  host: Host,
  range: { clone: string; base: string; head: string },
  published: readonly string[],
): Promise<Objection[]> {
  const result = await host.exec(gitScript(unfiltered, range, ...published), { timeoutMs: LONG_TIMEOUT_MS });
  const output = outputOf(result, "Could not check the files that git filters");
  const found = (word: string): string[][] => answers(output, word).map((line) => line.split(" "));
  const objection = (commit: string, path: string[], what: string): Objection => {
    const place = path.join(" ");
    return { kind: "secret", id: `unfiltered ${place}`, commit, place, what };
  };
  return [
    ...found("key").map(([commit = "", ...path]) => objection(commit, path, "git-crypt's key")),
    ...found("unfiltered").map(([commit = "", filter, ...path]) =>
      objection(commit, path, `clear text that did not go through the git filter ${filter}`),
    ),
  ].slice(0, MAX_NAMED);
}

/** The folder that `copy` takes files from, and the files there that git-crypt has decrypted. */
export async function ownFiles(host: Host, clone: string): Promise<{ folder: string; decrypted: string[] }> {
  const output = outputOf(await host.exec(gitScript(decrypted, { clone })), `Could not read ${clone}`);
  const [folder = clone, ...paths] = output.split("\0").slice(0, -1);
  return { folder, decrypted: paths };
}

/** The filters other than LFS that the commit calls for: those that git has a command for, and those that it lacks. */
export async function filtersOf(
  host: Host,
  clone: string,
  commit: string,
): Promise<{ set: string[]; missing: string[] }> {
  const output = outputOf(await host.exec(gitScript(usedFilters, { clone, commit })), `Could not read ${clone}`);
  return { set: answers(output, "filter"), missing: answers(output, "missing") };
}
