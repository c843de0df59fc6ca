import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import type { Rig } from "../support/crew-rig.ts";
import { serveOnGithub, turn } from "../support/delivery-rig.ts";
import { useUpkeepRig, worked } from "./worked-rig.ts";

async function delivered(rig: Rig, count: number) {
  const ids = Array.from({ length: count }, () => rig.addTicket());
  for (const id of ids)
    rig.script(id, [`mkdir node_modules; head -c 2000000 /dev/urandom >node_modules/big; ${turn()}`]);
  await expect.poll(() => rig.crew("run").then(() => ids.map(rig.state))).toEqual(ids.map(() => "in-review"));
  return ids;
}

test("takes pushed work and closed tickets, and keeps working, paused and failed runs", async () => {
  const rig = await useUpkeepRig({ config: { orchestrator: { retries: 0 } } });
  const [pushed, reopened] = await delivered(rig, 2);
  const [working, paused] = [await worked(rig, "true"), await worked(rig, "true")];
  await rig.crew("pause", paused);
  const [failed, canceled] = [rig.addTicket(), rig.addTicket()];
  rig.script("any", ["exit 1"]);
  await expect.poll(() => rig.crew("run").then(() => [failed, canceled].map(rig.state))).toEqual(["failed", "failed"]);
  rig.linear.setStatus(canceled, "Canceled");
  rig.linear.setStatus(working, "Done");
  rig.linear.setStatus(reopened, "Todo");
  const waiting = rig.addTicket();
  const ids = [pushed, reopened, working, paused, failed, canceled];
  const left = () => ids.filter((id) => rig.record(id) !== undefined && existsSync(rig.worktree(id)));

  expect((await rig.crew("cleanup", "--all", "--dry-run")).stdout).toMatch(/Would free 2\.\d MB/);
  expect(left()).toEqual(ids);
  const { stdout, exitCode } = await rig.crew("cleanup", "--all");

  expect([exitCode, stdout]).toEqual([0, expect.stringMatching(/Freed \d+ kB\. Work was saved/)]);
  expect(left()).toEqual([reopened, working, paused, failed]);
  expect([rig.record(waiting), rig.linear.statusOf(pushed)]).toEqual([undefined, "In Review"]);
});

test("takes a merged pull request's run and closes its ticket; an open one's goes only with --unmerged", async () => {
  const rig = await useUpkeepRig();
  const github = await serveOnGithub(rig);
  const [merged, open] = await delivered(rig, 2);
  await github.merge(github.pullRequests.find(({ title }) => title.startsWith(merged)));

  expect((await rig.crew("cleanup", "--all")).stdout).toContain("its pull request is open");
  expect([rig.state(merged), rig.linear.statusOf(merged), rig.state(open)]).toEqual([undefined, "Done", "in-review"]);

  expect((await rig.crew("cleanup", "--all", "--unmerged")).exitCode).toBe(0);
  expect([rig.state(open), rig.linear.statusOf(open)]).toEqual([undefined, "In Review"]);
});

test("keeps work that was delivered only as a local branch", async () => {
  const rig = await useUpkeepRig({ config: { delivery: "branch" } });
  const [id] = await delivered(rig, 1);
  expect((await rig.crew("cleanup", "--all")).stdout).toContain("only on the local branch");
  expect(rig.state(id)).toBe("in-review");
});

test.each([[[]], [["ENG-1", "--all"]], [["ENG-1", "--unmerged"]]])("refuses cleanup %j", async (args) => {
  const rig = await useUpkeepRig();
  expect(await rig.crew("cleanup", ...args)).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--all") });
});
