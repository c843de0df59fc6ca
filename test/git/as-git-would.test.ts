import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { unfilteredFiles } from "../../src/git/filtered.ts";
import { readRemotes } from "../../src/git/remotes.ts";
import { writeFile } from "../support/machine.ts";
import { commit, FILES, useRig } from "./rig.ts";

test("a sparse clone gives a sparse worktree, and cleanup takes no absent file for a deleted one", async () => {
  const rig = await useRig({ files: { ...FILES, "web/a": "a", "api/b": "b" } });
  await rig.inClone("git sparse-checkout set web");
  await rig.create();
  expect(await rig.person("ls; git status --short")).toBe("README.md\nweb");
  expect(await rig.agent("git status --short; git sparse-checkout list; rm web/a")).toBe("web");
  const { saved } = await rig.remove();
  expect(await rig.inClone(`git diff --name-status origin/main ${saved[0].ref}`)).toBe("D\tweb/a");
});

test.each([
  ["the git directory", "", ".git/hooks"],
  ["a folder in HOME", "git config core.hooksPath '~/hooks'", "$HOME/hooks"],
  ["the repository", "git config core.hooksPath .hooks", "unused"],
])("the agent's commits run the hooks in %s, with the user's attributes and identity", async (_, setUp, folder) => {
  const hook = '#!/bin/sh\necho "Change-Id: 1" >>"$1"\n';
  const rig = await useRig();
  if (folder === "unused") writeFile(`${rig.repository.upstream}/.hooks/commit-msg`, hook, 0o755);
  await rig.repository.push({ other: "" });
  writeFile(`${rig.machine.home}/.config/git/attributes`, "*.bat eol=crlf\n");
  writeFile(`${rig.machine.home}/on-branch`, "[user]\nemail = jo@branch\n");
  writeFile(`${rig.machine.home}/hook`, hook, 0o755);
  await rig.inClone(`${setUp}
    mkdir -p "${folder}"; cp ~/hook "${folder}/commit-msg"; cp ~/hook "${folder}/pre-push"
    git config --global 'includeIf.onbranch:jo-*.path' ~/on-branch`);
  await rig.create();
  const seen = await rig.agent(`${commit("a")}; git log -1 --format='%ae %B'; git check-attr eol a.bat`);
  expect(seen).toBe("jo@branch a\nChange-Id: 1\n\na.bat: eol: crlf");
  expect(existsSync(`${rig.paths.gitStore}/hooks/pre-push`)).toBe(false);
});

test("a filter works alike on both sides, and the host never runs the worktree's copy of its script", async () => {
  const files = { ...FILES, ".gitattributes": "*.txt filter=up\n", "a.txt": "ONE\n", "up.sh": "tr a-z A-Z\n" };
  const rig = await useRig({ files: { ...files, "down.sh": "tr A-Z a-z\n" } });
  const { clone } = rig.repository;
  await rig.inClone(`git config filter.up.clean 'sh up.sh'; git config filter.up.smudge 'sh down.sh'
    git config filter.unused.clean 'crypt --password hunter2'`);
  await rig.create();
  const base = await rig.inClone("git rev-parse HEAD");
  const seen = await rig.agent(`git status -s; cat a.txt; echo two >a.txt; git commit -qam Two; git show HEAD:a.txt
    git config -l | grep -c hunter2 || true
    echo 'touch ${rig.machine.root}/ran; cat' >down.sh; git commit -qam Script
    git update-index --add --cacheinfo "100644,$(echo raw | git hash-object -w --stdin),b.txt"; git commit -qm Raw`);
  expect(seen).toBe("one\nTWO\n0");
  const { commit: head } = await rig.sync();
  expect(await unfilteredFiles(rig.host, { clone, base, head }, [base])).toMatchObject([{ place: "b.txt" }]);
  await rig.inClone(`rm -rf "${rig.worktree.path.replaceAll('"', "")}"`);
  await rig.create();
  expect(existsSync(`${rig.machine.root}/ran`)).toBe(false);
});

test("a filter that cannot run in the sandbox is refused with its remedy, and leaves nothing", async () => {
  const rig = await useRig({ files: { ".gitattributes": "*.txt filter=own\n", "a.txt": "one\n" } });
  await rig.inClone('echo cat >~/filter; git config filter.own.clean "sh $HOME/filter"');
  await expect(rig.create()).rejects.toMatchObject({
    message: expect.stringContaining("filter own does not work in the sandbox"),
    remedy: expect.stringContaining("sandbox.readable"),
  });
  expect(existsSync(rig.worktree.path)).toBe(false);
});

test("the push goes where git would send it", async () => {
  const { inClone, host, repository } = await useRig();
  await inClone("for name in a b c; do git remote add $name https://example.com/$name/shop; done");
  for (const [setting, push, source] of [
    ["user.name Jo", "origin", "origin"],
    ["remote.origin.pushurl /fork", "origin", "/fork"],
    ["branch.Jo.1.remote a", "a", "a"],
    ["remote.pushDefault b", "b", "b"],
    ["branch.Jo.1.pushRemote c", "c", "c"],
    ["url.git@example.com:.pushInsteadOf https://example.com/", "c", "git@example.com:c/shop"],
  ]) {
    await inClone(`git config ${setting}`);
    expect(await readRemotes(host, repository.clone, "origin", "Jo.1")).toMatchObject({ push, source });
  }
  await inClone("git config branch.Jo.1.pushRemote gone");
  await expect(readRemotes(host, repository.clone, "origin", "Jo.1")).rejects.toThrow("gone, which is no remote");
});
