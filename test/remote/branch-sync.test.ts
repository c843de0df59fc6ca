import { existsSync, readFileSync, rmSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRemoteRig } from "./rig.ts";
import { PROVIDERS, type Provider } from "./runners.ts";

async function workedRig(provider: Provider, turn: string) {
  const rig = await useRemoteRig(provider, { files: { "README.md": "# shop\n", ".gitignore": ".env\n" } });
  const id = rig.addRemote();
  const again = `${rig.until("again")}; ${commit("again.txt")}; touch ${rig.probe}/worked-again`;
  rig.script(id, [`${turn}; touch ${rig.probe}/worked; ${again}`]);
  await rig.crew("run");
  await expect.poll(() => rig.probed("worked")).toBe("");
  const git = (...args: string[]) => rig.machine.git(rig.repository.clone, ...args);
  const saved = () => git("log", "--glob=refs/crew", "--patch", "--diff-merges=separate");
  async function commitAgain() {
    await rig.release("again");
    await expect.poll(() => rig.probed("worked-again")).toBe("");
  }
  async function commitAsPerson() {
    await git("switch", "-q", rig.branch(id));
    writeFile(join(rig.repository.clone, "mine.txt"), "mine");
    await git("add", "-A");
    await git("commit", "-qm", "Mine");
  }
  return { rig, id, git, saved, commitAgain, commitAsPerson };
}

describe.each(PROVIDERS)("on %s", (provider) => {
  test("cleanup waits for a runner that is out of reach, then all of the work can be had back here", async () => {
    const turn = `${commit("done.txt", "committed")}; echo edited >>README.md; echo untracked >new.txt; echo private >.env`;
    const { rig, id, git } = await workedRig(provider, turn);
    rig.runner.cut();
    expect((await rig.crew("cleanup", id)).exitCode).toBe(1);
    expect(existsSync(rig.runner.worktree(id))).toBe(true);
    rig.runner.restore();

    expect((await rig.crew("cleanup", id)).exitCode).toBe(0);

    expect([existsSync(rig.runner.worktree(id)), await rig.windows()]).toEqual([false, []]);
    expect(await git("branch", "--list", rig.branch(id))).toBe("");
    rig.runner.cut();
    const { removal } = await rig.status(id);
    for (const { restore } of removal.saved) expect((await rig.machine.run(["sh", "-c", restore])).exitCode).toBe(0);
    const restored = /^worktree (.*rescued.*)$/m.exec(await git("worktree", "list", "--porcelain"))[1];
    const files = ["done.txt", "README.md", "new.txt"].map((name) => readFileSync(join(restored, name), "utf8"));
    expect(files).toEqual(["committed\n", "# shop\nedited\n", "untracked\n"]);
    expect(readFileSync(removal.keptFiles[0], "utf8")).toBe("private\n");
  });

  test("cleanup finds a runner's worktree when the record is damaged", async () => {
    const { rig, id, saved } = await workedRig(provider, `${commit("done.txt", "committed")}; echo untracked >new.txt`);
    truncateSync(rig.recordPath(id), 20);
    const { exitCode, all } = await rig.crew("cleanup", id);
    expect([exitCode, existsSync(rig.runner.worktree(id))], all).toEqual([0, false]);
    for (const line of ["+untracked", "+committed"]) expect(await saved()).toContain(line);
  });

  test("commits that came home outlive a runner that has lost everything", async () => {
    const { rig, id } = await workedRig(provider, commit());
    await rig.crew("run");
    await rig.runner.tmux("kill-server");
    for (const folder of ["dev", "groundcrew", ".local/state/groundcrew/work"])
      rmSync(join(rig.runner.home, folder), { recursive: true });

    const { exitCode, all } = await rig.crew("cleanup", id);

    expect(exitCode, all).toBe(0);
    expect(await rig.log(rig.branch(id))).toContain("Change work.txt");
    rig.script(id, [""]);
    await rig.crew("run", "--ticket", id);
    await expect
      .poll(async () => (await rig.crew("run")) && existsSync(join(rig.runner.worktree(id), "work.txt")))
      .toBe(true);
  });

  test("a person's commit on the local branch reaches the agent, and a checked-out branch is not moved", async () => {
    const { rig, id, git, commitAgain, commitAsPerson } = await workedRig(provider, commit());
    await rig.crew("run");
    await commitAsPerson();
    await rig.crew("run");
    expect(readFileSync(join(rig.runner.worktree(id), "mine.txt"), "utf8")).toBe("mine");

    await commitAgain();
    await rig.crew("run");
    expect([await git("status", "--short"), await rig.log(rig.branch(id))]).toEqual([
      "",
      "Mine\nChange work.txt\nStart",
    ]);
    expect(await rig.log(rig.record(id).head)).toBe("Change again.txt\nMine\nChange work.txt\nStart");

    await git("switch", "-q", "main");
    await rig.crew("run");
    expect(await rig.log(rig.branch(id))).toMatch(/^Change again/);
  });

  test("files that the agent committed with Git LFS come home too", async () => {
    const track = "git lfs install --local --skip-repo && git lfs track '*.bin'";
    const { rig, id, git } = await workedRig(provider, `${track} && ${commit("large.bin", "the content")}`);
    await rig.crew("run");
    const [, oid] = /oid sha256:(\w+)/.exec(await git("show", `${rig.branch(id)}:large.bin`));
    const stored = join(rig.repository.clone, ".git/lfs/objects", oid.slice(0, 2), oid.slice(2, 4), oid);
    expect(readFileSync(stored, "utf8")).toBe("the content\n");
  });

  test("when both have committed, both tips are kept until the person merges them", async () => {
    const { rig, id, git, commitAgain, commitAsPerson } = await workedRig(provider, commit());
    await rig.crew("run");
    await commitAsPerson();
    await commitAgain();

    expect(await rig.stateAfterPass(id)).toBe("needs-input");
    const { divergedRef } = rig.record(id);
    expect([await rig.log(rig.branch(id)), await rig.log(divergedRef)]).toEqual([
      "Mine\nChange work.txt\nStart",
      "Change again.txt\nChange work.txt\nStart",
    ]);

    await git("merge", "-q", "--no-edit", divergedRef);
    expect(await rig.stateAfterPass(id)).toBe("working");
    expect(existsSync(join(rig.runner.worktree(id), "mine.txt"))).toBe(true);
  });
});
