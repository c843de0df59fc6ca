import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";

const QUICK = { orchestrator: { pollIntervalMilliseconds: 300 } };

test("with default settings a new label is noticed between full polls, and Ctrl-C leaves the agent running", async () => {
  const rig = await useRig();
  const id = rig.addTicket({ labels: [], title: "Shown on the board" });
  rig.script(id, [commit()]);
  const watch = rig.watch();
  await expect.poll(() => rig.linear.requests.length).toBeGreaterThan(0);

  rig.linear.update(id, { labels: ["agent-scripted"] });

  const imported = () => rig.machine.git(rig.repository.clone, "log", "-1", "--format=%s", rig.branch(id));
  await expect.poll(imported).toBe("Change work.txt");
  await expect.poll(watch.output).toContain("Shown on the board");
  expect((await watch.signal("SIGINT")).exitCode).toBe(0);
  expect([await rig.stateAfterPass(id), rig.prompts(id).length]).toEqual(["working", 1]);
});

test("tracker errors and a request that never answers are survived, from the first poll on", async () => {
  const rig = await useRig({ config: QUICK });
  rig.machine.env.GROUNDCREW_TRACKER_TIMEOUT_MS = "1500";
  rig.linear.inject({ kind: "hang", operation: "Board" });
  rig.linear.inject({ kind: "fail", operation: "Board" });
  rig.linear.inject({ kind: "fail", operation: "issueUpdate", times: 2 });
  const id = rig.addTicket();

  rig.watch();

  await expect.poll(() => rig.linear.statusOf(id)).toBe("In Progress");
  await expect.poll(() => rig.prompts(id)).toHaveLength(1);
});

test("a rate limit is reported as one and waited out, and nothing is cleaned up meanwhile", async () => {
  const rig = await useRig({ config: QUICK });
  const id = rig.addTicket();
  await rig.crew("run");
  rig.linear.rateLimit(600_000);
  expect(await rig.crew("run")).toMatchObject({ exitCode: 1, stderr: expect.stringMatching(/rate limit/i) });

  rig.linear.rateLimit(5000);
  const limitedUntil = Date.now() + 5000;
  const before = rig.linear.requests.length;
  const later = rig.addTicket();
  rig.watch();

  await expect.poll(() => rig.state(later)).toBe("working");
  expect(rig.linear.requests.slice(before).filter(({ at }) => at < limitedUntil - 50).length).toBeLessThanOrEqual(1);
  expect([rig.state(id), existsSync(rig.worktree(id))]).toEqual(["working", true]);
});

test("a wrong project or a missing key is an error, not an empty board", async () => {
  const rig = await useRig({ config: { linear: { projectSlug: "shop-000000000000" } } });
  expect(await rig.crew("run")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("000000000000") });
  delete rig.machine.env.LINEAR_API_KEY;
  expect(await rig.crew("run", "--watch")).toMatchObject({
    exitCode: 2,
    stderr: expect.stringContaining("LINEAR_API_KEY"),
  });
});

test("a person's commit reaches the agent, and when both commit, both are kept and a person is asked", async () => {
  const rig = await useRig();
  const { machine } = rig;
  const id = rig.addTicket();
  rig.script(id, [
    `until git log -1 --format=%s | grep -q First; do sleep 0.1; done; touch ${rig.probe}/saw
    until [ -f ${rig.probe}/go ]; do sleep 0.1; done; ${commit()}; touch ${rig.probe}/committed`,
  ]);
  await rig.crew("run");
  await machine.git(rig.worktree(id), "commit", "--allow-empty", "-m", "First by a person");
  await rig.crew("status");
  await expect.poll(() => rig.probed("saw")).toBe("");

  await machine.git(rig.worktree(id), "commit", "--allow-empty", "-m", "Second by a person");
  await machine.run(["touch", `${rig.probe}/go`]);
  await expect.poll(() => rig.probed("committed")).toBe("");

  expect(await rig.stateAfterPass(id)).toBe("needs-input");
  const { divergedRef } = rig.record(id);
  const subjects = await machine.git(
    rig.repository.clone,
    "show",
    "--no-patch",
    "--format=%s",
    divergedRef,
    rig.branch(id),
  );
  expect(subjects).toBe("Change work.txt\nSecond by a person");
});
