import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { GATED, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const until = (test) => `until ${test}; do sleep 0.05; done`;
const onRemote = (rig, id, ...args) => rig.machine.git(rig.repository.remote, ...args, rig.branch(id));
const filesOnRemote = async (rig, id) => (await onRemote(rig, id, "ls-tree", "--name-only")).split("\n");

async function commitAsPerson(rig, folder, file = "mine.txt") {
  writeFile(`${folder}/${file}`, "a person's\n");
  await rig.machine.git(folder, "add", file);
  // From git's own words, since the agent may move HEAD the moment that the commit is made.
  const said = await rig.machine.git(folder, "commit", "-m", "Add my part");
  return rig.machine.git(folder, "rev-parse", /([0-9a-f]+)\] Add my part/.exec(said)[1]);
}

async function pushAsReviewer(rig, id, files) {
  await rig.machine.git(rig.repository.upstream, "fetch", "-q");
  await rig.machine.git(rig.repository.upstream, "checkout", "-qB", rig.branch(id), `origin/${rig.branch(id)}`);
  return rig.repository.push(files, "Apply a suggestion");
}

async function delivered(turns, options = {}) {
  const rig = await useRig({ files: GATED, ...options });
  const id = rig.addTicket();
  rig.script(id, typeof turns === "function" ? turns(rig) : turns);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  return { rig, id };
}

test.each(["bubblewrap", "none"])(
  "a person's commit that the agent resets away is kept and asked about: %s",
  async (kind) => {
    const rig = await useRig({ config: { sandbox: { kind } } });
    const id = rig.addTicket();
    const reset = `${until("git log --format=%s | grep -q 'my part'")}; git reset -q --hard origin/main`;
    rig.script(id, [`${reset}; ${commit("first.txt")}; git commit -q --amend -m Reworded; exit 0`]);
    rig.watch();
    await expect.poll(() => rig.state(id)).toBe("working");
    const mine = await commitAsPerson(rig, rig.worktree(id));

    await expect.poll(() => rig.record(id).reason).toContain(`drops ${mine.slice(0, 7)} "Add my part"`);
    expect(rig.record(id).objections).toHaveLength(1);
    expect(await rig.machine.git(rig.repository.clone, "for-each-ref", "--contains", mine, "refs/crew")).not.toBe("");
    expect(await remoteTip(rig, id)).toBe("");
    await rig.crew("approve", id, "--anyway");
    await expect.poll(() => rig.state(id)).toBe("in-review");
    expect((await rig.status(id)).caveats.join()).toContain("a person overruled this");
  },
);

test("a person's commit that the agent only rebases, or that the person takes back, stops nothing", async () => {
  const rebase = "git reset -q --hard HEAD~2 && git cherry-pick ORIG_HEAD";
  const { rig, id } = await delivered([turn(), `${rebase}; exit 0`]);
  await commitAsPerson(rig, rig.worktree(id));
  await commitAsPerson(rig, rig.worktree(id), "mistake.txt");
  await rig.crew("status");
  await rig.machine.git(rig.worktree(id), "reset", "-q", "--hard", "HEAD~");
  await rig.crew("status");
  await rig.crew("send", id, "Drop your own commit");
  rig.watch();
  await expect.poll(() => filesOnRemote(rig, id)).toEqual([".crew.yaml", "README.md", "mine.txt"]);
});

test("a person's commit that was reset away outlives a cleanup in the middle of the turn", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  const reset = `${until("git log --format=%s | grep -q 'my part'")}; git reset -q --hard origin/main`;
  rig.script(id, [`${reset}; touch ${rig.probe}/reset`]);
  await rig.crew("run");
  const mine = await commitAsPerson(rig, rig.worktree(id));
  await rig.crew("run");
  await expect.poll(() => rig.probed("reset")).toBe("");
  expect((await rig.crew("cleanup", id)).stdout).toContain(`commits-${mine.slice(0, 12)}`);
  expect(await rig.machine.git(rig.repository.clone, "for-each-ref", "--contains", mine, "refs/crew")).not.toBe("");
});

test.each([
  ["by crew", "work.txt", 1],
  ["by the agent, after a conflict", "leak.txt", 2],
])("a commit purged from the base is taken out %s, and never pushed back", async (_, file, prompts) => {
  const rig = await useRig({ files: GATED });
  const { machine, repository } = rig;
  const purged = await repository.push({ "leak.txt": "leaked\n" });
  const id = rig.addTicket();
  const rebase = `$(printf %s "$2" | grep -oE 'git rebase --onto \\w+ \\w+') || { git add -A; GIT_EDITOR=true git rebase --continue; }; exit 0`;
  rig.script(id, [`${until(`[ -e ${rig.probe}/go ]`)}; ${turn(file)}`, rebase]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("working");
  await machine.git(repository.upstream, "push", "-qf", "origin", "HEAD~:main");
  writeFile(`${rig.probe}/go`, "");

  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(await machine.git(repository.remote, "rev-list", "--all")).not.toContain(purged);
  expect(await onRemote(rig, id, "log", "--format=%s")).toBe(`Change ${file}\nStart`);
  expect(rig.prompts(id)).toHaveLength(prompts);
});

test("another branch's commit that the remote has since deleted is not published", async () => {
  const rig = await useRig();
  const { machine, repository } = rig;
  await machine.git(repository.upstream, "checkout", "-qb", "private");
  const stray = await repository.push({ "private.txt": "theirs\n" }, "Not for release");
  await machine.git(repository.clone, "fetch", "-q");
  await machine.git(repository.upstream, "push", "-q", "origin", ":private");
  const id = rig.addTicket();
  rig.script(id, [`git merge -q origin/private; ${turn()}`]);
  rig.watch();
  await expect.poll(() => rig.record(id)?.reason).toContain(`holds ${stray.slice(0, 7)} "Not for release"`);
  expect(await remoteTip(rig, id)).toBe("");
});

test("a reviewer's commit is brought in before the agent's next turn, and before a push", async () => {
  const { rig, id } = await delivered(({ probe }) => [
    turn(),
    `cp first.txt ${probe}/seen; ${until(`[ -e ${probe}/go ]`)}; ${turn("more.txt")}`,
  ]);
  await pushAsReviewer(rig, id, { "first.txt": "before the turn" });
  await rig.crew("send", id, "One more thing");
  await expect.poll(() => rig.probed("seen")).toBe("before the turn");
  const during = await pushAsReviewer(rig, id, { "second.txt": "during the turn" });
  writeFile(`${rig.probe}/go`, "");
  rig.watch();
  await expect
    .poll(() => filesOnRemote(rig, id))
    .toEqual(expect.arrayContaining(["first.txt", "second.txt", "more.txt"]));
  expect(await onRemote(rig, id, "rev-list")).toContain(during);
});

test("a reviewer's rewrite of a pull request stands, and is checked without an agent", async () => {
  const rig = await useRig({ files: GATED });
  await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; ${turn("unwanted.txt")}`]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  const theirs = await rig.machine.git(rig.repository.remote, "rev-parse", `${rig.branch(id)}~`);
  await rig.machine.git(rig.repository.remote, "update-ref", `refs/heads/${rig.branch(id)}`, theirs);
  await expect.poll(() => rig.record(id).delivered).toBe(theirs);
  expect([await remoteTip(rig, id), rig.prompts(id).length]).toEqual([theirs, 1]);
});

test("a reopened ticket continues the branch that is still on the remote", async () => {
  const { rig, id } = await delivered([turn(), turn("again.txt")]);
  const first = await remoteTip(rig, id);
  rig.linear.setStatus(id, "Canceled");
  await expect.poll(() => rig.stateAfterPass(id)).toBeUndefined();
  await rig.repository.push({ "later.txt": "the base moves on" });
  rig.linear.setStatus(id, "Todo");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(await rig.machine.git(rig.repository.remote, "rev-parse", `${rig.branch(id)}~`)).toBe(first);
});

test("a worktree that a person removed is made and installed again for their commit", async () => {
  const files = {
    ".crew.yaml": "install: touch installed\ngates:\n  test: test -e installed\n",
    ".gitignore": "installed\n",
  };
  const { rig, id } = await delivered([turn()], { files });
  const { clone } = rig.repository;
  await rig.machine.git(clone, "worktree", "remove", "--force", rig.worktree(id));
  await rig.machine.git(clone, "checkout", "-q", rig.branch(id));
  const mine = await commitAsPerson(rig, clone);
  await rig.crew("run");
  expect(rig.record(id).reason).toContain(`is checked out at ${clone}`);

  await rig.machine.git(clone, "checkout", "-q", "main");
  await rig.crew("resume", id);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect([await remoteTip(rig, id), (await rig.status(id)).outcome]).toEqual([mine, "passed"]);
  expect(existsSync(`${rig.worktree(id)}/mine.txt`)).toBe(true);
});

test("work that ends after its pull request was merged opens no other, is kept, and is said to be missing", async () => {
  const rig = await useRig({ config: { orchestrator: { pullRequestPollSeconds: 3600 } } });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [turn(), `until [ -f ${rig.probe}/go ]; do sleep 0.1; done; ${turn("later.txt")}`]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  await rig.crew("send", id, "One more thing");
  await expect.poll(() => rig.state(id)).toBe("working");
  await github.merge(github.pullRequests[0]);
  writeFile(`${rig.probe}/go`, "");

  await expect.poll(() => rig.record(id)).toBeUndefined();

  expect([github.pullRequests.length, rig.linear.statusOf(id)]).toEqual([1, "Done"]);
  const later = /merged without the later work up to (\w+)/.exec(JSON.stringify(rig.linear.comments(id)))?.[1];
  expect(await rig.machine.git(rig.repository.clone, "log", "--all", "--format=%h %s")).toContain(
    `${later} Change later.txt`,
  );
  expect(await rig.machine.git(rig.repository.remote, "log", "--all", "--format=%s")).not.toContain("later.txt");
});
