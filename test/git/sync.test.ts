import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { commit, useRig } from "./rig.ts";

test("commits, amends and work on other branches move the branch, also when syncs overlap", async () => {
  const rig = await useRig();
  await rig.create();
  for (const step of [
    commit("a"),
    "git commit -q --amend -m b",
    `git checkout -qb other; ${commit("c")}`,
    `git checkout -q --detach; ${commit("d")}`,
  ]) {
    const before = await rig.worktrees.fingerprint(rig.worktree);
    const tip = await rig.agent(`${step}; git rev-parse HEAD`);
    expect(await rig.worktrees.fingerprint(rig.worktree)).not.toBe(before);
    const [synced, script] = await Promise.all([rig.sync(), rig.host.exec(rig.worktrees.syncCommand(rig.worktree))]);
    expect(synced).toEqual({ commit: tip, divergedRef: undefined });
    expect(script.exitCode).toBe(0);
    expect(await rig.person("git rev-parse HEAD; git status -s")).toBe(tip);
  }
});

test("a person's commit and a newer base reach the agent, whose staged work stays", async () => {
  const rig = await useRig();
  await rig.create();
  await rig.agent("touch staged; git add staged");
  await rig.person(commit("p"));
  const base = await rig.repository.push({ new: "" });
  await rig.worktrees.fetchBase(rig.repository.name);
  await rig.sync();
  expect(await rig.agent("git log -1 --format=%s; git status -s; git rev-parse origin/main")).toBe(
    `p\nA  staged\n${base}`,
  );
});

test.each(["git add -A; git stash -q; git merge -q --no-edit", "git update-ref -d"])(
  "when both moved, both tips are kept until: %s",
  async (resolve) => {
    const rig = await useRig();
    await rig.create();
    const agentTip = await rig.agent(`${commit("a")}; git rev-parse HEAD`);
    const personTip = await rig.person(`${commit("p")}; git rev-parse HEAD`);
    await rig.sync();
    const { commit: tip, divergedRef } = await rig.sync();
    expect([tip, await rig.inClone(`git rev-parse ${divergedRef}`)]).toEqual([personTip, agentTip]);
    await rig.person(`${resolve} ${divergedRef}`);
    expect(await rig.sync()).toEqual({ commit: await rig.agent("git rev-parse HEAD"), divergedRef: undefined });
  },
);

test("programs that the store names never run on the host", async () => {
  const rig = await useRig();
  await rig.create();
  const marker = `${rig.machine.home}/ran`;
  await rig.agent(
    `${commit("a")}; git config filter.x.clean 'touch ${marker}; cat'; git config core.fsmonitor 'touch ${marker}'; echo '* filter=x' >.gitattributes`,
  );
  expect((await rig.remove()).saved).toHaveLength(2);
  expect(existsSync(marker)).toBe(false);
});
