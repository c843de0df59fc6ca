import type { Host } from "../domain/host.ts";
import type { Removal } from "../domain/worktree.ts";
import { shellLine } from "../os/shell.ts";
import { RESCUE_REFS } from "./layout.ts";
import { hostScript, outputOf } from "./script.ts";

export type Rescue = Removal["saved"][number];

export function describeRescue(clone: string, ref: string): Rescue {
  const name = `rescued-${ref.slice(RESCUE_REFS.length + 1).replaceAll("/", "-")}`;
  const folder = `${clone}-${name}`;
  const checkOut = (commit: string): string =>
    shellLine(["git", "-C", clone, "worktree", "add", "--detach", folder, commit]);
  const there = (...args: string[]): string => shellLine(["git", "-C", folder, ...args]);
  if (/\/edits-\w+$/.test(ref)) {
    const steps = [checkOut(ref), there("reset", "--soft", `${ref}^1`), there("read-tree", `${ref}^2`)];
    return { what: "uncommitted edits and untracked files", ref, restore: steps.join(" && ") };
  }
  if (/\/stash-\w+$/.test(ref)) {
    return { what: "a stash", ref, restore: `${checkOut(`${ref}^1`)} && ${there("stash", "apply", "--index", ref)}` };
  }
  return { what: "commits", ref, restore: shellLine(["git", "-C", clone, "branch", name, ref]) };
}

/** Everything under `refs/crew/` in the clone, by run. */
export async function listRescues(host: Host, clone: string): Promise<(Rescue & { run: string })[]> {
  const script = `need_clone; in_clone for-each-ref --format='%(refname)' ${RESCUE_REFS}`;
  const refs = outputOf(await host.exec(hostScript({ clone }, script)), `Could not list what was saved in ${clone}`);
  return refs
    .split("\n")
    .filter(Boolean)
    .map((ref) => ({ run: ref.split("/")[2] ?? "", ...describeRescue(clone, ref) }));
}
