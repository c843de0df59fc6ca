import { existsSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { commit, type Rig } from "../support/crew-rig.ts";
import { GATED, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";

async function shell({ machine }: Rig, cwd: string, script: string) {
  const result = await machine.run(["sh", "-ec", script], { cwd });
  expect(result.exitCode, result.all).toBe(0);
  return result.stdout;
}

const SSH_KEY = `ssh-keygen -q -t ed25519 -N '' -f ~/key; echo "test@example.com $(cat ~/key.pub)" >~/signers
  git config --global gpg.format ssh; git config --global user.signingKey ~/key
  git config --global gpg.ssh.allowedSignersFile ~/signers; git config --global commit.gpgSign true`;
const signatures = (rig: Rig, repository: string, id: string) =>
  shell(rig, repository, `git log --topo-order --format='%G? %s' main..${rig.branch(id)}`);
const delivered = (rig: Rig, id: string) => [rig.state(id), rig.record(id)?.delivered === rig.record(id)?.head];

test("an unlocked git-crypt clone starts, stays encrypted, and clear text goes back to the agent", async () => {
  const gates = "gates:\n  test: grep -q second secret.env\n";
  const rig = await useRig({
    files: { ".crew.yaml": gates, ".gitattributes": "*.env filter=git-crypt diff=git-crypt\n" },
  });
  const { clone, remote } = rig.repository;
  await shell(
    rig,
    clone,
    "git-crypt init; echo 'the first words, long enough' >secret.env; git add -A; git commit -qm Secret; git push -q",
  );
  expect((await rig.crew("doctor")).stdout).toMatch(/git filters in acme\/shop.*git-crypt: the same in the sandbox/);
  expect(await shell(rig, clone, "git worktree list | wc -l; git branch; git for-each-ref refs/crew*")).toMatch(
    /^ *1\n\* main$/,
  );
  const id = rig.addTicket();
  rig.script(id, [
    `{ cat secret.env; git status -s; } >${rig.probe}/seen; cp secret.env copy; cp "$(git rev-parse --git-dir)/git-crypt/keys/default" key
     echo clear >new.env; git -c filter.git-crypt.clean=cat add new.env copy key; git commit -qm Clear; git rm -qf new.env; git commit -qm Gone; exit 0`,
    `git reset -q --hard origin/main; echo second >secret.env; ${turn("new.env", "third")}`,
  ]);
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(rig.probed("seen")).toBe("the first words, long enough");
  for (const words of ["new.env holds clear text", "key holds git-crypt's key", "secret.env (decrypted)"]) {
    expect(rig.prompts(id)[1]).toContain(words);
  }
  expect(await shell(rig, remote, `git grep -l GITCRYPT ${rig.branch(id)} | cut -d: -f2`)).toBe("new.env\nsecret.env");
  expect(await shell(rig, rig.worktree(id), "touch *.env; git status -s; cat new.env")).toBe("third");

  await watch.signal("SIGTERM");
  await shell(rig, rig.worktree(id), "echo unsaved >new.env");
  await rig.crew("cleanup", id);
  await rig.crew("rescue", "restore", id);
  const saved =
    "cat ../*-rescued-*/new.env; git grep -c GITCRYPT $(git for-each-ref --format='%(refname)' refs/crew) -- new.env";
  expect(await shell(rig, clone, saved)).toMatch(/^unsaved\n.*new.env:1$/);
});

test("a bare clone behind a pointer file works, and a remote that no forge has is said", async () => {
  const rig = await useRig({
    files: { ".gitignore": ".env\n", ".crew.yaml": "copy: [.env]\ngates:\n  test: test -f work.txt\n" },
  });
  const { clone, remote } = rig.repository;
  await shell(
    rig,
    "/",
    `rm -rf ${clone}; git clone -q --bare ${remote} ${clone}/.bare; cd ${clone}
    echo 'gitdir: ./.bare' >.git; git worktree add -q main; echo A=1 >main/.env`,
  );
  const doctor = (await rig.crew("doctor")).stdout;
  expect(doctor).toContain("base origin/main");
  expect(doctor).toContain("crew recognises no forge at");
  expect((await rig.crew("repos", "add", `${clone}/main`)).all).toContain("acme/shop");
  const id = rig.addTicket();
  rig.script(id, [`cp .env ${rig.probe}/env; ${turn()}`]);
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect([rig.probed("env"), await remoteTip(rig, id)]).toEqual(["A=1", rig.record(id).head]);
  await expect
    .poll(() => JSON.stringify(rig.linear.comments(id)))
    .toContain("with no pull request: crew recognises no forge");
  await watch.signal("SIGTERM");
  await rig.crew("cleanup", id);
  expect([existsSync(rig.worktree(id)), await shell(rig, clone, "git for-each-ref refs/crew*")]).toEqual([false, ""]);
});

test("signed work goes to the fork and opens upstream, and later turns, a reviewer and cleanup cope", async () => {
  const rig = await useRig({ files: GATED, config: { git: { remote: "upstream" } } });
  const { clone, remote } = rig.repository;
  const github = await serveOnGithub(rig);
  const fork = await github.fork(rig.repository, "me/shop", "mine");
  await shell(rig, clone, `${SSH_KEY}; git remote rename origin upstream; git config remote.pushDefault mine`);
  expect((await rig.crew("doctor")).stdout).toMatch(/signed at delivery \(ssh\)[\s\S]*mine accepts a dry run/);
  const id = rig.addTicket();
  const first = `${commit("a")}; ${commit("b")}; git rev-parse HEAD^{tree} >${rig.probe}/tree; cat ~/key >${rig.probe}/key; exit 0`;
  rig.script(id, [first, turn("c")]);
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(await signatures(rig, fork.remote, id)).toBe("G Change b\nG Change a");
  expect(await shell(rig, fork.remote, `git rev-parse ${rig.branch(id)}^{tree}`)).toBe(rig.probed("tree"));
  expect([rig.probed("key"), await shell(rig, remote, "git branch"), rig.record(id).checking.rounds.length]).toEqual([
    "",
    "* main",
    1,
  ]);
  expect(github.pullRequests).toMatchObject([{ repository: { name: "acme/shop" }, fork }]);

  const theirs = await shell(
    rig,
    rig.machine.root,
    `git clone -q -b ${rig.branch(id)} ${fork.remote} theirs; cd theirs
    echo r >r; git add r; git commit -q --no-gpg-sign -m Suggestion; git push -q; git rev-parse HEAD`,
  );
  await expect.poll(() => rig.record(id).delivered).toBe(theirs);
  await rig.crew("send", id, "More");
  await expect.poll(() => signatures(rig, fork.remote, id)).toBe("G Change c\nN Suggestion\nG Change b\nG Change a");
  await expect.poll(() => delivered(rig, id)).toEqual(["in-review", true]);
  await watch.signal("SIGTERM");
  await rig.crew("cleanup", id);
  expect([existsSync(rig.worktree(id)), await shell(rig, clone, "git for-each-ref refs/crew*")]).toEqual([false, ""]);
});

test("a GPG key that cannot sign stops the run, and once it can, a short remote name gets its pull request", async () => {
  const rig = await useRig({ files: GATED });
  const { clone, remote } = rig.repository;
  const github = await serveOnGithub(rig);
  rig.machine.onDispose(() => rig.machine.run(["gpgconf", "--kill", "all"]));
  // The name resolves to GitHub's address, and this ssh serves it from here.
  rig.machine.program("serve", `#!/bin/sh\nfor last; do :; done\nexec \${last%% *} ${remote}\n`);
  await shell(
    rig,
    clone,
    `git config url.git@github.com:.insteadOf gh:; git config remote.origin.url gh:acme/shop
    git config core.sshCommand serve; git config ssh.variant simple; git config commit.gpgSign true`,
  );
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  rig.watch();
  await expect.poll(() => rig.record(id)?.reason).toContain("git could not sign");
  expect([rig.state(id), await remoteTip(rig, id)]).toEqual(["needs-input", ""]);
  await shell(rig, clone, "gpg -q --batch --passphrase '' --quick-gen-key 'Test <test@example.com>' ed25519");
  await rig.crew("resume", id);
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect([await signatures(rig, remote, id), github.pullRequests.length]).toEqual(["G Change work.txt", 1]);
});

test("a runner's commits are signed here, in a bare clone, and its agent may still amend them", async () => {
  const rig = await useRemoteRig("ssh", { files: GATED });
  const { clone, remote } = rig.repository;
  await shell(rig, clone, `${SSH_KEY}; mv .git .bare; echo 'gitdir: .bare' >.git; git config core.bare true`);
  const id = rig.addRemote();
  rig.script(id, [turn(), "echo more >work.txt; git commit -qa --amend -m Amended; exit 0"]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(await signatures(rig, remote, id)).toBe("G Change work.txt");
  await rig.crew("send", id, "Amend it");
  await expect.poll(() => signatures(rig, remote, id)).toBe("G Amended");
});

test("work that stays on its branch is signed too", async () => {
  const rig = await useRig({ config: { delivery: "branch" } });
  await shell(rig, rig.repository.clone, SSH_KEY);
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  rig.watch();
  await expect.poll(() => delivered(rig, id)).toEqual(["in-review", true]);
  expect(await signatures(rig, rig.repository.clone, id)).toBe("G Change work.txt");
});

test("crew follows a person who switches, rebases, renames and moves, and signs their merge", async () => {
  const rig = await useRig({ files: GATED });
  const { clone, remote } = rig.repository;
  await shell(rig, clone, SSH_KEY);
  const id = rig.addTicket();
  const [path, moved, branch] = [rig.worktree(id), `${rig.machine.home}/dev/moved`, rig.branch(id)];
  rig.script(id, [turn(), `git branch --show-current >${rig.probe}/branch; ${turn("more")}`]);
  const watch = rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");

  await shell(rig, path, "git switch -q -c look origin/main");
  await expect.poll(() => rig.record(id).reason).toContain(`you have switched ${path} to look`);
  await rig.crew("send", id, "More");
  await shell(rig, path, "echo theirs >work.txt; git add -A; git commit -qm Theirs; git rebase @{-1} || true");
  await expect.poll(() => rig.record(id).reason).toContain("your git rebase");
  expect(rig.prompts(id)).toHaveLength(1);

  await shell(
    rig,
    path,
    `git rebase --abort; git worktree move . ${moved}; cd ${moved}; git branch -m ${branch} better; git switch -q better`,
  );
  await expect.poll(() => shell(rig, remote, `git ls-tree --name-only ${branch}`)).toContain("more");
  expect([rig.probed("branch"), await shell(rig, remote, "git branch | grep -v main$ | tr -d ' '")]).toEqual([
    "better",
    branch,
  ]);
  expect(readFileSync(`${moved}/more`, "utf8")).toBe("work\n");
  await expect.poll(() => delivered(rig, id)).toEqual(["in-review", true]);

  await shell(rig, moved, "git merge -q -s ours --no-gpg-sign -m Merge look");
  await expect.poll(() => signatures(rig, remote, id)).toMatch(/^G Merge(\nG .*){3}$/);
  await shell(rig, moved, "echo last >last; git add last; git commit -qm Last");
  await expect.poll(() => signatures(rig, remote, id)).toMatch(/^G Last/);
  await watch.signal("SIGTERM");
  await rig.crew("cleanup", id);
  expect([existsSync(moved), await shell(rig, clone, "git branch")]).toEqual([false, "  better\n  look\n* main"]);
});
