import type { Host } from "../domain/host.ts";
import type { Layout } from "./layout.ts";

const TAIL_BYTES = 256;

/** Every commit, checkout and step of a rebase lengthens the log of HEAD, whichever branch the agent is on. */
export async function fingerprint(host: Host, { common, store, ref, diverged }: Layout): Promise<string> {
  const inStore = ["HEAD", "logs/HEAD", ref, "packed-refs", "rebase-merge/orig-head", "rebase-apply/orig-head"];
  const inClone = [ref, diverged, "packed-refs", "reftable/tables.list"];
  const tail = { offset: -TAIL_BYTES, limit: TAIL_BYTES };
  const [{ createHash }, ...slices] = await Promise.all([
    import("node:crypto"),
    ...inStore.map((name) => host.read(`${store}/${name}`, { ...tail, within: store })),
    ...inClone.map((name) => host.read(`${common}/${name}`, tail)),
  ]);
  const hash = createHash("sha256");
  for (const slice of slices) hash.update(`${slice?.size} ${slice?.modifiedAt}\n`).update(slice?.content ?? "");
  return hash.digest("hex");
}
