import { existsSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { layoutOf } from "../../src/git/layout.ts";
import { commit, useRig } from "./rig.ts";

const WORK = `git branch side; ${commit("a")}; for n in 1 2; do echo $n >s$n; git stash -qu; done
  echo edited >a; echo new >new; echo key >.env`;
const LOOK = "git status -sb; git log --format=%s; git branch; git stash list | wc -l; git config user.name; cat .env";

const IN_STORE = `HEAD config identity index packed-refs borrowed info/exclude objects/info/alternates
  refs/heads/jo-eng-1 refs/heads/side refs/stash logs/refs/stash logs/HEAD refs/remotes/origin/HEAD`;
const OF_STORE = [
  ...IN_STORE.split(/\s+/).map((name) => `store/${name}`),
  ...["pointer", "base", "shell", "serve"].map((name) => `control/${name}`),
];
const OF_CLONE = [
  "worktree/.git",
  ...["crew-state", "HEAD", "commondir", "gitdir", "index"].map((name) => `admin/${name}`),
  ...["heads/jo-eng-1", "remotes/origin/main"].map((name) => `common/refs/${name}`),
  ...["made", "base", "synced"].map((name) => `common/refs/crew-runs/eng-1/${name}`),
];

async function worked(kind: "auto" | "none" = "auto") {
  const rig = await useRig({ kind });
  await rig.repository.push({ later: "" });
  await rig.create();
  await rig.agent(WORK);
  const layout = layoutOf(rig.host.stateDir, rig.worktree);
  const empty = (file: string) => truncateSync(file.replace(/^\w+/, (place) => layout[place]));
  return { ...rig, layout, empty };
}

test.each([
  ["auto", "create"],
  ["auto", "sync"],
  ["none", "create"],
] as const)("each small file is rebuilt in turn (sandbox %s, by %s)", { timeout: 120_000 }, async (kind, step) => {
  const rig = await worked(kind);
  for (const [index, file] of [...OF_CLONE, ...(kind === "auto" ? OF_STORE : [])].entries()) {
    await rig.agent(commit(`c${index}`));
    const [seen, tip] = [await rig.agent(LOOK), await rig.agent("git rev-parse HEAD")];
    rig.empty(file);
    if (step === "create") expect(await rig.create(), file).toMatchObject({ continued: true, untouched: true });
    expect(await rig.sync(), file).toEqual({ commit: tip, divergedRef: undefined });
    expect(await rig.agent(LOOK), file).toBe(seen);
    expect(await rig.person("git rev-parse HEAD; git diff --name-only"), file).toBe(`${tip}\na`);
  }
});

test.each([...[...OF_CLONE, ...OF_STORE].map((file) => [file]), [...OF_CLONE, ...OF_STORE.slice(0, 8)]])(
  "cleanup saves everything after a power cut has emptied %s",
  async (...files) => {
    const rig = await worked();
    for (const file of files) rig.empty(file);
    const { saved, leftBecause } = await rig.remove();
    expect(leftBecause).toBeUndefined();
    const kinds = saved.map(({ ref }) => /(\w+)-\w+$/.exec(ref)?.[1]);
    expect(kinds.sort()).toEqual(["commits", "edits", "stash", "stash"]);
    const edits = saved.find(({ ref }) => ref.includes("/edits-"))?.ref;
    expect(await rig.inClone(`git show ${edits}:a ${edits}:new ${edits}^:a`)).toBe("edited\nnew\na");
    expect([readFileSync(`${rig.keepDir}/.env`, "utf8"), existsSync(rig.worktree.path)]).toEqual(["key\n", false]);
  },
);

test("a store whose pointer is gone is not replaced, nor a folder whose record was pruned", async () => {
  const rig = await worked();
  const seen = await rig.agent(LOOK);
  rmSync(rig.layout.pointer);
  rig.empty("admin/gitdir");
  await rig.inClone("git worktree prune");
  expect(await rig.create()).toMatchObject({ untouched: true });
  expect(await rig.agent(LOOK)).toBe(seen);
});
