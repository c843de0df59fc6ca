import { existsSync, readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

async function workedRig(turn: string, options = {}) {
  const rig = await useRig({ files: { "README.md": "# shop\n", ".gitignore": ".env\n" }, ...options });
  const id = rig.addTicket();
  rig.script(id, [`${turn}; touch ${rig.probe}/worked`, ""]);
  await rig.crew("run");
  await expect.poll(() => rig.probed("worked")).toBe("");
  return { rig, id };
}

const everything = async ({ machine, repository }) =>
  (await machine.git(repository.clone, "log", "--glob=refs/crew", "--patch", "--diff-merges=separate")).toString();

test("a Done ticket is cleaned up, and all of its work can be had back", async () => {
  const { rig, id } = await workedRig(
    `${commit("done.txt", "committed")}; echo stashed >>README.md; git stash -q; echo edited >>README.md; echo untracked >new.txt; echo secret >.env`,
  );
  rig.linear.setStatus(id, "Done");

  const { stdout, exitCode } = await rig.crew("run");

  expect(exitCode).toBe(0);
  expect(stdout).toMatch(/refs\/crew\/.*`crew rescue restore ENG-1` brings it back/);
  expect([existsSync(rig.worktree(id)), await rig.windows(), rig.record(id)]).toEqual([false, [], undefined]);
  expect(await rig.machine.git(rig.repository.clone, "branch", "--list", rig.branch(id))).toBe("");
  const saved = await everything(rig);
  for (const line of ["+committed", "+stashed", "+edited", "+untracked"]) expect(saved).toContain(line);
  expect(saved).not.toContain("secret");
  const { state, removal } = await rig.status(id);
  expect([state, readFileSync(removal.keptFiles[0], "utf8")]).toEqual(["done", "secret\n"]);
  expect(rig.linear.comments(id)[0].body).toContain("crew is done");
  expect((await rig.crew("cleanup", id)).stdout).toContain("already cleaned up");
});

test("a run with no commits is not taken for merged when the base moves on", async () => {
  const { rig, id } = await workedRig("true");
  await rig.repository.push({ "later.txt": "later" });
  await rig.machine.git(rig.repository.clone, "fetch");
  expect(await rig.stateAfterPass(id)).toBe("working");
});

test.each(["auto", "none"])(
  "a detached child ends with the run, and a bystander does not (sandbox %s)",
  async (kind) => {
    const marker = `6${process.pid}${kind.length}`.slice(0, 9);
    const { rig, id } = await workedRig(`setsid sleep ${marker} >/dev/null 2>&1 </dev/null & true`, {
      config: { sandbox: { kind } },
    });
    const bystander = rig.machine.run(["sleep", "601"], { cwd: rig.worktree(id) });
    rig.machine.onDispose(() => bystander.kill());
    const sleepers = async () => (await rig.machine.run(["ps", "-A", "-o", "args="])).stdout;
    await expect.poll(sleepers).toContain(`sleep ${marker}`);

    expect((await rig.crew("cleanup", id, "--dry-run")).stdout).toContain("would clean up");
    expect(rig.state(id)).toBe("working");
    expect((await rig.crew("cleanup", id)).exitCode).toBe(0);

    expect(await sleepers()).not.toContain(`sleep ${marker}`);
    expect([bystander.exitCode, bystander.signalCode]).toEqual([null, null]);
  },
);

test("a run is followed by its ticket's stable id through relabelling, archiving and a team move", async () => {
  const { rig, id } = await workedRig("true");
  rig.linear.update(id, { labels: ["agent-reviewer"] });
  const moved = rig.linear.moveToTeam(id, "OPS");
  rig.linear.archive(moved);
  expect(await rig.stateAfterPass(id)).toBe("working");
  expect((await rig.status(moved)).worktree).toBe(rig.worktree(id));

  rig.linear.setStatus(moved, "Canceled");
  expect(await rig.stateAfterPass(id)).toBeUndefined();
  expect(existsSync(rig.worktree(id))).toBe(false);
});

test("a ticket that is gone for good keeps its run until a person cleans it up", async () => {
  const { rig, id } = await workedRig(commit());
  rig.linear.purge(id);
  expect(await rig.stateAfterPass(id)).toBe("working");
  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
  expect([rig.record(id), await everything(rig)]).toEqual([undefined, expect.stringContaining("+work")]);
});

test("a worked ticket moved back to Todo continues its branch and files as a new attempt", async () => {
  const { rig, id } = await workedRig(`${commit()}; echo draft >draft.txt`);
  const { head } = await rig.status(id);
  await rig.repository.push({ "later.txt": "later" });
  rig.linear.update(id, { status: "Todo", description: "In acme/shop, but differently." });

  expect(await rig.stateAfterPass(id)).toBe("working");

  await expect.poll(() => rig.prompts(id)[1]).toContain("but differently");
  expect(await rig.status(id)).toMatchObject({ head, attempt: 2 });
  expect(readFileSync(`${rig.worktree(id)}/draft.txt`, "utf8")).toBe("draft\n");
  expect([rig.linear.statusOf(id), await rig.windows()]).toEqual(["In Progress", [id]]);
});

test("a record that is cut short is reported and holds only its own ticket, whose work cleanup still saves", async () => {
  const { rig, id } = await workedRig(commit());
  truncateSync(rig.recordPath(id), 40);
  rig.linear.setStatus(id, "Todo");
  const other = rig.addTicket();

  const { stdout } = await rig.crew("run");

  expect(stdout).toContain("cut short");
  expect([rig.state(other), rig.prompts(id).length, existsSync(rig.worktree(id))]).toEqual(["working", 1, true]);
  expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
  expect([existsSync(rig.worktree(id)), await everything(rig)]).toEqual([false, expect.stringContaining("+work")]);
});

test("a folder that is in the way is neither used nor, at cleanup, removed", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  const own = writeFile(`${rig.worktree(id)}/mine.txt`, "mine");
  expect(await rig.stateAfterPass(id)).toBe("failed");
  rig.linear.setStatus(id, "Done");
  expect(await rig.stateAfterPass(id)).toBeUndefined();
  expect(readFileSync(own, "utf8")).toBe("mine");
});
