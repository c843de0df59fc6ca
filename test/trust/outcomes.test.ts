import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { GATED, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { useRig } from "../support/use-rig.ts";

const RED_BASE = { ".crew.yaml": "gates:\n  test: echo 1 failing; exit 1\n" };
const UNVERIFIED = "unverified: test fails here, and on main too";
const comment = (rig, id) => rig.linear.comments(id).at(-1)?.body ?? "";

test("a gate that fails on the base too is unverified wherever the run appears, and never passed", async () => {
  const rig = await useRig({ files: RED_BASE, config: { delivery: "approve" } });
  rig.configure({ notifications: { command: `printf %s "$CREW_MESSAGE" >${rig.probe}/notice` } });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  rig.watch();
  await expect.poll(() => rig.probed("notice")).toMatch(new RegExp(`^${UNVERIFIED}`));
  await expect.poll(() => comment(rig, id).split("\n")[0]).toContain("unverified");
  expect(comment(rig, id)).toContain(UNVERIFIED);
  expect(await rig.status(id)).toMatchObject({
    outcome: "unverified",
    caveats: [UNVERIFIED],
    state: "awaiting-approval",
  });
  for (const args of [["inbox"], ["status"], ["status", id], ["status", "--since", "1h"]]) {
    const { stdout } = await rig.crew(...args);
    expect(stdout).toContain(UNVERIFIED);
    expect(stdout).not.toMatch(/passed/);
  }

  expect((await rig.crew("approve", id)).stdout).toContain(UNVERIFIED);
  expect(github.pullRequests[0].body).toContain(UNVERIFIED);
  const summary = (await rig.crew("status", "--since", "1h")).stdout;
  expect(summary).toMatch(/1 ready for review, 1 of them unverified[\s\S]*Ready for review/);
  expect(summary).not.toMatch(/shipped/i);

  await github.merge(github.pullRequests[0]);
  await expect.poll(() => rig.record(id)).toBeUndefined();
  expect((await rig.crew("status", "--since", "1h")).stdout).toMatch(/Shipped\n.*merged.*\n +unverified/);
});

test("whenBaseFails: hold keeps unverified work back until it is approved", async () => {
  const rig = await useRig({ files: RED_BASE, config: { gates: { whenBaseFails: "hold" } } });
  const id = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("awaiting-approval");
  expect(await remoteTip(rig, id)).toBe("");
  await rig.crew("approve", id);
  expect(await remoteTip(rig, id)).toBe(rig.record(id).head);
});

test("with no gates it says so, and on another remote the ticket and inbox have each caveat", async () => {
  const rig = await useRig();
  const id = rig.addTicket();
  rig.script(id, [turn("Makefile", "all:")]);
  rig.watch();
  await expect
    .poll(() => comment(rig, id))
    .toMatch(/ready for review[\s\S]*no gates[\s\S]*can define checks: Makefile/);
  expect((await rig.crew("inbox")).stdout).toMatch(/no gates[\s\S]*can define checks: Makefile/);
  expect((await rig.crew("status", id)).stdout).toMatch(/Round 1, \w+: no gates/);
});

test("a gate that cannot run is never waived, and goes on once the base mends the set-up", async () => {
  const files = { "package.json": JSON.stringify({ scripts: { test: "checker" } }), ".gitignore": "node_modules\n" };
  const rig = await useRig({ files });
  const id = rig.addTicket();
  rig.script(id, [turn()]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("needs-input");
  expect(rig.record(id).reason).toMatch(/gate test cannot run.*checker: not found.*Install checker where/);
  expect(await remoteTip(rig, id)).toBe("");

  await rig.repository.push({
    ".crew.yaml": "install: mkdir -p node_modules/.bin && ln -s /bin/true node_modules/.bin/checker\n",
  });
  await rig.crew("resume", id);
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect((await rig.status(id)).outcome).toBe("passed");
  expect(rig.prompts(id)).toHaveLength(1);
});

test("a gate that only the agent's change keeps from running goes back, though it fails on the base", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "gates:\n  test: sh check\n", check: "exit 1\n" },
    config: { team: { maxRounds: 2 } },
  });
  const id = rig.addTicket();
  rig.script(id, [turn("check", "no-such-program"), "exit 0"]);
  rig.watch();
  await expect.poll(() => rig.record(id)?.reason).toContain("test failed after 2 rounds");
  expect(await remoteTip(rig, id)).toBe("");
});

test("red CI that the agent gives up on needs a person, until it is green", async () => {
  const rig = await useRig({ files: GATED });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  await github.setCheck(github.pullRequests[0], { name: "ci", conclusion: "FAILURE" });
  await expect.poll(() => rig.record(id).reason).toContain("fails its check ci, and the agent made no commit");
  const summary = JSON.parse((await rig.crew("status", "--since", "1h", "--json")).stdout);
  expect(summary).toMatchObject({ shipped: [], readyForReview: [], needsYou: [{ kind: "stopped", ticket: id }] });

  await rig.crew("resume", id);
  await expect.poll(() => [rig.prompts(id).length, rig.state(id)]).toEqual([3, "needs-input"]);
  await github.setCheck(github.pullRequests[0], { name: "ci", conclusion: "SUCCESS" });
  await expect.poll(() => rig.state(id)).toBe("in-review");
});

test("a rejected commit waits for a slot as rejected, and is approved only on purpose", async () => {
  const rig = await useRig({ files: GATED, config: { delivery: "approve", orchestrator: { maximumInProgress: 1 } } });
  const id = rig.addTicket();
  const other = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  rig.script(other, [commit()]);
  rig.watch();
  await expect.poll(() => [rig.state(id), rig.state(other)]).toEqual(["awaiting-approval", "working"]);
  expect((await rig.crew("approve", id, "--commit", "0000000")).stderr).toContain("has changed since you looked");

  await rig.crew("reject", id, "Wrong name");
  expect(await rig.status(id)).toMatchObject({ state: "waiting", reason: "rejected, waiting for a slot" });
  expect((await rig.crew("inbox")).stdout).not.toContain("approve");
  expect((await rig.crew("approve", id)).exitCode).toBe(2);

  await rig.crew("pause", other);
  await expect.poll(() => rig.record(id).reason).toContain("was rejected, and the agent has changed nothing");
  expect((await rig.crew("approve", id)).exitCode).toBe(2);
  expect(await remoteTip(rig, id)).toBe("");
  await rig.crew("approve", id, "--anyway");
  await expect.poll(() => rig.state(id)).toBe("in-review");
});
