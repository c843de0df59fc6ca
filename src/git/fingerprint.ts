import type { Host } from "../domain/host.ts";
import type { Layout } from "./layout.ts";

const TAIL_BYTES = 256;

/** Every commit, checkout and step of a rebase lengthens the log of HEAD, whichever branch the agent is on. */
export async function fingerprint(host: Host, { common, admin, store, ref, diverged }: Layout): Promise<string> {
  const inStore = ["HEAD", "logs/HEAD", ref, "packed-refs", "rebase-merge/orig-head", "rebase-apply/orig-head"];
  const inClone = [ref, diverged, "packed-refs", "reftable/tables.list"];
  // What a person does in the worktree shows in git's record of it.
  const inRecord = ["HEAD", "gitdir", "rebase-merge/onto", "rebase-apply/next", "BISECT_LOG"];
  inRecord.push("MERGE_HEAD", "CHERRY_PICK_HEAD", "REVERT_HEAD");
  const tail = { offset: -TAIL_BYTES, limit: TAIL_BYTES };
  const [{ createHash }, ...slices] = await Promise.all([
    import("node:crypto"),
    ...inStore.map((name) => host.read(`${store}/${name}`, { ...tail, within: store })),
    ...inRecord.map((name) => host.read(`${admin}/${name}`, { ...tail, within: admin })),
    ...inClone.map((name) => host.read(`${common}/${name}`, tail)),
  ]);
  const hash = createHash("sha256");
  for (const slice of slices) hash.update(`${slice?.size} ${slice?.modifiedAt}\n`).update(slice?.content ?? "");
  return hash.digest("hex");
}
