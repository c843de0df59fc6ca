import type { Host } from "../domain/host.ts";
import type { Removal } from "../domain/worktree.ts";
import { shellLine } from "../os/shell.ts";
import { RESCUE_REFS } from "./layout.ts";
import { answers, cloneLine, gitScript, LONG_TIMEOUT_MS, outputOf } from "./script.ts";
import restore from "./sh/restore.sh";

export type Rescue = Removal["saved"][number];

export function describeRescue(clone: string, ref: string): Rescue {
  const name = `rescued-${ref.slice(RESCUE_REFS.length + 1).replaceAll("/", "-")}`;
  const folder = `${clone}-${name}`;
  const checkOut = (commit: string): string =>
    shellLine(["git", "-C", clone, "worktree", "add", "--detach", folder, commit]);
  const there = (...args: string[]): string => shellLine(["git", "-C", folder, ...args]);
  if (kindOf(ref) === "edits") {
    const steps = [checkOut(ref), there("reset", "--soft", `${ref}^1`), there("read-tree", `${ref}^2`)];
    return { what: "uncommitted edits and untracked files", ref, restore: steps.join(" && ") };
  }
  if (kindOf(ref) === "stash") {
    return { what: "a stash", ref, restore: `${checkOut(`${ref}^1`)} && ${there("stash", "apply", "--index", ref)}` };
  }
  return { what: "commits", ref, restore: shellLine(["git", "-C", clone, "branch", name, ref]) };
}

/** Everything under `refs/crew/` in the clone, by run. */
export async function listRescues(host: Host, clone: string): Promise<(Rescue & { run: string })[]> {
  const script = `need_clone; in_clone for-each-ref --format='%(refname)' ${RESCUE_REFS}`;
  const refs = outputOf(await host.exec(cloneLine(clone, script)), `Could not list what was saved in ${clone}`);
  return refs
    .split("\n")
    .filter(Boolean)
    .map((ref) => ({ run: ref.split("/")[2] ?? "", ...describeRescue(clone, ref) }));
}

export const kindOf = (ref: string): string => /\/(edits|stash)-\w+$/.exec(ref)?.[1] ?? "commits";

/** For each of the saved refs, those of its run that it leads to. */
export async function followersOf(host: Host, clone: string, refs: string[]): Promise<Map<string, string[]>> {
  const line =
    'for ref; do in_clone for-each-ref --contains "$ref" --format="$ref %(refname)" "${ref%/*}" || exit; done';
  const output = outputOf(
    await host.exec(cloneLine(clone, line, ...refs)),
    `Could not read what was saved in ${clone}`,
  );
  return new Map(refs.map((ref) => [ref, answers(output, ref)]));
}

/** Checks it out in a new folder beside the clone, and gives the new branch there. */
export async function restoreRescue(
  host: Host,
  clone: string,
  ref: string,
  folder: string,
): Promise<string | undefined> {
  const command = gitScript(restore, { clone, folder, ref, kind: kindOf(ref), name: folder.slice(clone.length + 1) });
  const result = await host.exec(command, { timeoutMs: LONG_TIMEOUT_MS });
  return answers(outputOf(result, `Could not check out ${ref}`), "branch")[0];
}
