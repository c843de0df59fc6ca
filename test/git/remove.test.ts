import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { listRescues } from "../../src/git/rescues.ts";
import { commit, useRig } from "./rig.ts";

const QUIET = { saved: [], keptFiles: [], leftBecause: undefined };

test.each(["auto", "none"] as const)("everything comes back by its restore command (sandbox %s)", async (kind) => {
  const rig = await useRig({ kind });
  await rig.create();
  await rig.agent(`${commit("a")}; echo staged >a; git add a; echo edited >a; echo new >new; echo KEY >.env
    mkdir -p node_modules/x; touch node_modules/x/y; chmod 555 node_modules/x`);
  await rig.inClone("rm ~/.gitconfig; git config user.useConfigOnly true");
  const removal = await rig.remove();
  expect(removal).toMatchObject({
    keptFiles: [`${rig.keepDir}/.env`, `${rig.keepDir}/node_modules/x/y`],
    leftBecause: undefined,
  });
  expect(readFileSync(`${rig.keepDir}/.env`, "utf8")).toBe("KEY\n");
  await rig.shell(rig.keepDir, "chmod u+w node_modules/x");
  expect([rig.worktree.path, rig.paths.root].filter(existsSync)).toEqual([]);
  await expect.poll(() => readdirSync(dirname(rig.worktree.path)), { timeout: 10_000 }).toHaveLength(1);
  expect(await rig.inClone("git fsck --no-dangling; git branch; git for-each-ref refs/crew-runs")).toBe("* main");
  expect(await listRescues(rig.host, rig.repository.clone)).toMatchObject(removal.saved);
  for (const { restore } of removal.saved) await rig.shell("/", restore);
  expect(
    await rig.inClone(
      "git show $(git branch --list 'rescued*'):a; cd ../*edits*; git status -s; git show :a; cat a new",
    ),
  ).toBe("a\nMM a\n?? new\nstaged\nedited\nnew");
  expect(await rig.remove()).toEqual(QUIET);
});

test("stashes, other branches, hidden edits and a stopped rebase are saved", async () => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(`for n in 1 2; do echo $n >s$n; git stash -qu; done
    git checkout -qb side; echo side >a; git add a; git commit -qm side; git checkout -q jo-eng-1; ${commit("a")}
    git rebase side || :; git update-index --assume-unchanged README.md; echo hidden >README.md`);
  for (const { restore } of (await rig.remove()).saved) await rig.shell("/", restore);
  expect(
    await rig.inClone(
      "cat ../*stash*/s? | sort; cat ../*edits*/README.md; git log --no-walk --format=%s --branches='rescued*' | sort",
    ),
  ).toBe("1\n2\nhidden\na\nside");
});

test("a second cleanup overwrites nothing", async () => {
  const rig = await useRig();
  for (const name of ["one", "two"]) {
    await rig.create();
    await rig.agent(`${commit(name)}; echo ${name} >.env`);
    await rig.remove();
  }
  expect(await listRescues(rig.host, rig.repository.clone)).toHaveLength(2);
  expect(await rig.shell(rig.keepDir, "cat .env ../kept-2/.env")).toBe("one\ntwo");
});

test("no commits, and nothing at all, go quietly", async () => {
  const rig = await useRig();
  expect(await rig.remove()).toEqual(QUIET);
  expect(existsSync(rig.paths.root)).toBe(false);
  await rig.create();
  await rig.repository.push({ later: "" });
  await rig.inClone(`echo same | tee .env >"${rig.worktree.path}/.env"`);
  expect(await rig.remove()).toEqual(QUIET);
});

const DELETE = "git push -q origin :jo-eng-1";
const MOVE_ON = `echo later >a; git commit -qam later; git push -q; ${DELETE}`;
const SQUASH = `${commit("c")}; git merge -q --squash origin/jo-eng-1; git commit -qm squash; ${MOVE_ON}`;

test.each([
  ["pushed", ":", ":", 0],
  ["squash-merged", SQUASH, ":", 0],
  ["rebase-merged", `${commit("c")}; git cherry-pick ..origin/jo-eng-1; ${MOVE_ON}`, ":", 0],
  ["squash-merged, with one commit more", SQUASH, commit("more"), 1],
  ["squash-merged, then partly reverted", SQUASH, "git rm -q b; git commit -qm revert", 1],
  ["deleted from the remote unmerged", DELETE, ":", 1],
  ["pushed to a remote that is gone", 'rm -rf "$(git remote get-url origin)"', ":", 1],
])("a branch that was %s", async (_, upstream, afterwards, saved) => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(`${commit("a")}; ${commit("b")}`);
  await rig.sync();
  await rig.inClone("git push -q origin jo-eng-1");
  await rig.shell(rig.repository.upstream, `git fetch -q; ${upstream}`);
  await rig.agent(afterwards);
  const removal = await rig.remove();
  expect(removal.leftBecause).toBeUndefined();
  expect(removal.saved).toHaveLength(saved);
});

test.each([
  ["a nested repository", "git init -q inner; touch inner/work", "inner"],
  ["a damaged store", 'echo nonsense >"$(git rev-parse --git-dir)/HEAD"', "Could not save"],
])("%s is left in place with the reason", async (_, script, reason) => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(script);
  expect((await rig.remove()).leftBecause).toContain(reason);
  expect(existsSync(`${rig.worktree.path}/README.md`)).toBe(true);
});

test("the commits of a folder deleted by hand are saved", async () => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(commit("a"));
  await rig.inClone(`rm -rf "${rig.worktree.path}"; git worktree prune`);
  expect(await rig.remove()).toMatchObject({ saved: [{ what: "commits" }], leftBecause: undefined });
});
