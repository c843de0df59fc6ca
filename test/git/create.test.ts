import { existsSync, readdirSync, rmSync } from "node:fs";
import { expect, test } from "vitest";
import { pushBranch } from "../../src/git/remote-branch.ts";
import { createRepository } from "../support/repository.ts";
import { commit, FILES, useRig } from "./rig.ts";

test("the base is the remote's present default, whatever origin/HEAD says", async () => {
  const rig = await useRig();
  await rig.shell(rig.repository.upstream, "git checkout -qb release/next");
  const tip = await rig.repository.push({ "package-lock.json": "{}", ".crew.yaml": "gates:\n  unit: make ü\n" });
  await rig.shell(rig.repository.remote, "git symbolic-ref HEAD refs/heads/release/next");
  for (const version of [2, 0]) {
    await rig.inClone(`git config protocol.version ${version}`);
    expect(await rig.worktrees.fetchBase(rig.repository.name)).toEqual({
      remote: "origin",
      branch: "release/next",
      commit: tip,
      settings: { install: "npm ci", copy: [], gates: { unit: "make ü" } },
    });
  }
  expect(await rig.inClone("git rev-parse origin/release/next")).toBe(tip);
  expect((await rig.open({ defaultBranch: "main" }).fetchBase(rig.repository.name)).branch).toBe("main");
});

test("a missing clone, remote or branch, and a silent remote, are named", async () => {
  const { open, repository, worktrees, inClone } = await useRig();
  expect(await worktrees.check("nope")).toMatchObject([
    { result: "fail", detail: expect.stringContaining("no git clone") },
  ]);
  await expect(open({ remote: "up" }).fetchBase(repository.name)).rejects.toThrow("no remote named up");
  await expect(open({ defaultBranch: "dev" }).fetchBase(repository.name)).rejects.toThrow("no branch dev");
  await inClone("git config remote.origin.uploadpack 'sleep 30;:'");
  await expect(open({ fetchTimeoutSeconds: 0.3 }).fetchBase(repository.name)).rejects.toThrow("timed out");
});

test("eight are made at once while the config is locked, and no hook runs", async () => {
  const { worktrees, repository, inClone } = await useRig();
  await inClone(
    `touch .git/config.lock; cd .git/hooks; printf '#!/bin/sh\\nexit 1' >reference-transaction; chmod +x ref*`,
  );
  const base = await worktrees.fetchBase(repository.name);
  const made = await Promise.all(
    [...Array(8).keys()].map((n) => worktrees.create(worktrees.locate(repository.name, `e-${n}`), base)),
  );
  expect(made).toEqual(Array(8).fill({ continued: false, untouched: false, warnings: [] }));
  expect(await inClone("git fsck; git worktree prune; git worktree list | grep -c jo-e-; ls .git/config.lock")).toBe(
    "8\n.git/config.lock",
  );
});

test("the agent has a whole git, the user's identity and ignore rules, and none of the clone's secrets", async () => {
  const rig = await useRig();
  await rig.inClone(
    `git tag v1; git remote add fork https://me:secret@example.com/x; git config user.name 'A "B" \\ C'; echo x >>.git/info/exclude`,
  );
  await rig.create();
  await rig.agent(
    `${commit("a")}; echo b >a; git stash -q; git rebase -qf origin/main; git stash pop -q; git gc -q; touch x`,
  );
  expect(await rig.agent("git log -1 --format=%an; git tag; git status -s; git remote get-url fork")).toBe(
    'A "B" \\ C\nv1\n M a\nhttps://example.com/x',
  );
  await expect(rig.agent(`cat "${rig.repository.clone}/.git/config"`)).rejects.toThrow("No such file");
});

test("the clone's gc keeps what the store borrows", async () => {
  const rig = await useRig();
  await rig.inClone(
    `git checkout -q --detach; ${commit("old")}; git update-ref refs/remotes/origin/old HEAD; git checkout -q main`,
  );
  await rig.create();
  await rig.inClone("git update-ref -d refs/remotes/origin/old; rm .git/logs/HEAD; git gc -q --prune=now");
  expect(await rig.agent("git show origin/old:old")).toBe("old");
});

test("copy brings untracked files, and follows no link out of the clone or the worktree", async () => {
  const rig = await useRig({ files: { ...FILES, ".crew.yaml": "copy: [.env, 'conf/*.json', gone, out, via/x]" } });
  await rig.shell(rig.repository.upstream, `ln -s ${rig.machine.root} via`);
  await rig.repository.push({});
  await rig.inClone("echo A >.env; mkdir conf via; echo B >conf/a.json; touch via/x; ln -s ~/.gitconfig out");
  const { warnings } = await rig.create();
  expect(warnings.map((warning) => warning.split(" ")[0])).toEqual(["gone", "out", "via/x"]);
  expect(await rig.agent("cat .env conf/a.json; git status -s")).toBe("A\nB");
  expect(existsSync(`${rig.machine.root}/x`)).toBe(false);
});

test("a kill in the middle of the checkout is mended by the next create", async () => {
  const rig = await useRig({ files: { ...FILES, ".gitattributes": "z filter=fatal", z: "z\n" } });
  const kill = `kill -9 $(cat ${rig.paths.control}/git/lock) $PPID`;
  await rig.inClone(`git config filter.fatal.smudge '${kill}'`);
  await expect(rig.create()).rejects.toThrow();
  expect(existsSync(`${rig.repository.clone}/.git/worktrees/crew-eng-1/index.lock`)).toBe(true);
  await rig.inClone("git config --unset filter.fatal.smudge; touch .git/refs/heads/jo-eng-1.lock");
  expect(await rig.create()).toEqual({ continued: false, untouched: false, warnings: [] });
  expect(await rig.agent("cat z; git status -s")).toBe("z");
});

test("a failure leaves nothing behind", async () => {
  const rig = await useRig({ files: { ".gitattributes": "z filter=bad", z: "z\n" } });
  await rig.inClone("git config filter.bad.smudge false; git config filter.bad.required true");
  await expect(rig.create()).rejects.toThrow("filter");
  expect(await rig.inClone("git for-each-ref | grep -c eng-1 || :")).toBe("0");
  expect([rig.worktree.path, rig.paths.root].filter(existsSync)).toEqual([]);
});

test("a whole worktree is continued, and a deleted one remade with the agent's commits", async () => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(`${commit("a")}; echo edit >README.md`);
  expect((await rig.create()).continued).toBe(true);
  expect(await rig.agent("git status -s")).toBe(" M README.md");
  rmSync(rig.worktree.path, { recursive: true });
  expect((await rig.create()).continued).toBe(true);
  expect(await rig.agent("cat a; git status -s")).toBe("a");
  expect(await rig.person("git log -1 --format=%s; git status -s")).toBe("a");
});

test("a folder or branch that crew did not make is never deleted", async () => {
  const rig = await useRig();
  await rig.inClone(`git checkout -qb jo-eng-1; ${commit("mine")}`);
  await expect(rig.create()).rejects.toThrow("is checked out at");
  await rig.inClone(`git checkout -q main; mkdir "${rig.worktree.path}"; touch "${rig.worktree.path}/mine"`);
  await expect(rig.create()).rejects.toThrow("not a worktree that crew made");
  await rig.remove();
  expect(readdirSync(rig.worktree.path)).toEqual(["mine"]);
  rmSync(rig.worktree.path, { recursive: true });
  expect((await rig.create()).continued).toBe(true);
  expect((await rig.remove()).leftBecause).toBeUndefined();
  expect(await rig.inClone("git show jo-eng-1:mine")).toBe("mine");
});

test("submodules work in the sandbox, and work in one holds the worktree back", async () => {
  const rig = await useRig();
  await createRepository(rig.machine, "acme/lib");
  await rig.shell(
    rig.repository.upstream,
    "git config --global protocol.file.allow always; git submodule -q add ../lib.git lib",
  );
  await rig.repository.push({});
  await rig.inClone("touch .git/config.lock");
  await rig.create();
  await rig.agent(`cd lib; test -f README.md; ${commit("a")}`);
  expect((await rig.remove()).leftBecause).toContain("work of their own: lib");
  await rig.agent("cd lib; git reset -q --hard HEAD^");
  expect(await rig.remove()).toEqual({ saved: [], keptFiles: [], leftBecause: undefined });
});

test.each(["--depth=1", "--filter=blob:none"])("a clone made with %s works", async (option) => {
  const rig = await useRig();
  const { clone, remote } = rig.repository;
  await rig.repository.push({ "README.md": "two\n" });
  await rig.shell(
    remote,
    `git config uploadpack.allowFilter true; rm -rf "${clone}"; git clone -q ${option} "file://${remote}" "${clone}"`,
  );
  await rig.repository.push({ "README.md": "three\n" });
  await rig.create();
  await rig.agent(`${commit("a")}; git log >/dev/null`);
  expect((await rig.remove()).saved).toMatchObject([{ what: "commits" }]);
  await rig.inClone("git fsck");
});

test("LFS files are checked out, and the agent's reach the clone", async () => {
  const rig = await useRig();
  await rig.shell(rig.repository.upstream, "git lfs install; git lfs track '*.bin'");
  await rig.repository.push({ "a.bin": "large\n" });
  await rig.create();
  expect(await rig.agent(`cat a.bin; ${commit("b.bin")}; git status -s`)).toBe("large");
  await rig.sync();
  expect(await rig.inClone("git show jo-eng-1:b.bin | git lfs smudge")).toBe("b.bin");

  const place = { clone: rig.repository.clone, remote: "origin", branch: "jo-eng-1" };
  await pushBranch(rig.host, place, (await rig.sync()).commit);
  const fresh = `git clone -q -b jo-eng-1 "file://${rig.repository.remote}" fresh; cat fresh/b.bin`;
  expect(await rig.shell(rig.machine.root, fresh)).toBe("b.bin");
});

const BY_FOLDER = `printf '[user]\\nname = Work\\nemail = jo@work.example' >~/work.inc
  git config --global 'includeIf.gitdir:~/dev/acme/.path' '~/work.inc'`;

test.each([
  ["the repository's", "git config user.name Repo; git config user.email jo@repo.example", "Repo jo@repo.example"],
  ["one included for its folder", BY_FOLDER, "Work jo@work.example"],
  ["crew's, when the user has none", "rm ~/.gitconfig", "crew crew@localhost"],
])("the agent's identity is %s", async (_, setUp, identity) => {
  const rig = await useRig();
  await rig.inClone(setUp);
  await rig.create();
  expect(await rig.agent(`${commit("a")}; git log -1 --format='%an %ae%n%cn %ce'`)).toBe(`${identity}\n${identity}`);
});

test("a name with + is a worktree of its own beside the one without", async () => {
  const rig = await useRig();
  await rig.create();
  const other = rig.worktrees.locate(rig.repository.name, "eng-1+base");
  await rig.worktrees.create(other, await rig.worktrees.fetchBase(rig.repository.name));
  await rig.shell(other.path, commit("a"));
  expect(await rig.worktrees.remove(other, rig.keepDir)).toMatchObject({
    saved: [{ ref: expect.stringContaining("refs/crew/eng-1+base/commits-") }],
    leftBecause: undefined,
  });
  expect(await rig.inClone("git branch --list 'jo-*' --format='%(refname:short)'")).toBe("jo-eng-1");
  await rig.agent(commit("b"));
  expect(await rig.inClone(`git show ${(await rig.sync()).commit}:b`)).toBe("b");
});

test("a branch that is still on the remote is continued, and one that is gone starts anew or at `from`", async () => {
  const rig = await useRig();
  await rig.create();
  await rig.agent(commit("a"));
  const { commit: delivered } = await rig.sync();
  await rig.inClone("git push -q origin jo-eng-1; git pack-refs --all");
  await rig.remove();
  await rig.shell(rig.repository.upstream, `git fetch -q; git checkout -q jo-eng-1; ${commit("b")}; git push -q`);

  expect(await rig.create()).toMatchObject({ continued: true, untouched: false });
  expect(await rig.agent("cat a b; git status -s")).toBe("a\nb");
  expect((await rig.remove()).saved).toEqual([]);
  expect(await rig.inClone("git branch")).toBe("* main");

  await rig.shell(rig.repository.upstream, "git push -q origin :jo-eng-1");
  expect(await rig.create()).toMatchObject({ continued: false });
  await rig.remove();
  const base = await rig.worktrees.fetchBase(rig.repository.name);
  expect(await rig.worktrees.create(rig.worktree, base, undefined, delivered)).toMatchObject({ continued: true });
  expect(await rig.agent("git rev-parse HEAD")).toBe(delivered);
});

test.each([
  ["auto", 'git worktree remove --force "$folder"'],
  ["auto", 'rm -rf "$folder"; git worktree prune'],
  ["auto", 'rm -rf "$folder"'],
  ["none", 'git worktree remove --force "$folder"'],
] as const)("a removed folder is made again with a person's commit (sandbox %s, %s)", async (kind, removal) => {
  const rig = await useRig({ kind });
  await rig.create();
  await rig.agent(`${commit("a")}; echo aside >s; git stash -qu`);
  await rig.sync();
  await rig.inClone(`folder="${rig.worktree.path}"; ${removal}
    git checkout -q --ignore-other-worktrees jo-eng-1; git rm -q README.md; ${commit("b")}; git checkout -q main`);
  if (removal.includes("prune")) expect((await rig.sync()).commit).toBe(await rig.inClone("git rev-parse jo-eng-1"));

  expect(await rig.create()).toMatchObject({ continued: true, untouched: false });

  expect(await rig.agent("git status -s; ls; git log -1 --format=%s; git stash list | wc -l")).toBe("a\nb\nb\n1");
  expect(await rig.person("git status -s")).toBe("");
});
