import { explain } from "../../domain/errors.ts";
import type { RunPatch } from "../../domain/patch.ts";
import { because } from "../../domain/reason.ts";
import { baseOf, worktreeOf } from "../../domain/run.ts";
import { signBranch } from "../../git/signing.ts";
import { withSignedCommit } from "../../plan/rounds/signed.ts";
import { stop } from "../../plan/transitions.ts";
import type { RunHandle } from "../run-handle.ts";
import { branchAtHome } from "./catch-up.ts";
import { sync } from "./sync.ts";

/**
 * Gives the commit to hand over, which has the tree of `commit`: signed on this machine, if git there is set to sign.
 * Otherwise what must happen first. After a crash halfway, the signed tip is checked as a new commit would be.
 */
export async function signed(handle: RunHandle, commit: string): Promise<string | RunPatch> {
  const { host, place } = await branchAtHome(handle.crew, handle.run);
  const base = baseOf(handle.run);
  const { formerBases, delivery } = handle.checkout;
  const published = [
    ...[base.commit, ...formerBases, ...(delivery.pushed ? [delivery.pushed] : [])],
    ...[base.remote, place.remote].flatMap((remote) => [`--exclude=${remote}/${place.branch}`, `--remotes=${remote}`]),
  ];
  const newer = { reason: because("new-commit", "the branch has a new commit") };
  await sync(handle);
  if (handle.checkout.head !== commit || handle.checkout.occupied) return newer;
  let twin: string | undefined;
  try {
    twin = await signBranch(host, { clone: place.clone, branch: worktreeOf(handle.run).branch, commit }, published);
  } catch (error) {
    return stop(handle.run, "cannot-sign", `nothing was handed over: ${explain(error).replace(/\.$/, "")}`);
  }
  if (twin === undefined) return commit;
  handle.update(withSignedCommit(handle.run, commit, twin));
  handle.event("worktree.imported", `signed ${commit.slice(0, 7)} as ${twin.slice(0, 7)}`, {
    payload: { commit: twin, checked: commit },
  });
  await sync(handle);
  return handle.checkout.head === twin ? twin : newer;
}
