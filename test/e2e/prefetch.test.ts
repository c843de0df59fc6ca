import { expect, test } from "vitest";
import type { Rig } from "../support/crew-rig.ts";
import { createRepository } from "../support/repository.ts";
import { useRig } from "../support/use-rig.ts";

/** Each fetch notes its process id, then runs `first`. */
async function onFetch(rig: Rig, first = ":") {
  const program = rig.machine.program(
    "serve",
    `#!/bin/sh\necho $$ >>${rig.probe}/fetches\n${first}\nexec git-upload-pack "$@"\n`,
  );
  await rig.machine.git(rig.repository.clone, "config", "remote.origin.uploadpack", program);
  return () => rig.probed("fetches")?.split("\n") ?? [];
}

test("a fetch that no launch needs neither holds the command up nor outlives it", async () => {
  const rig = await useRig({ linear: { latencyMs: 1500 }, config: { git: { fetchTimeoutSeconds: 600 } } });
  const fetches = await onFetch(rig, "exec sleep 600");

  expect((await rig.crew("run")).exitCode).toBe(0);

  expect(fetches()).toHaveLength(1);
  await expect
    .poll(async () => (await rig.machine.run(["ps", "-o", "stat=", "-p", fetches()[0]])).stdout)
    .toMatch(/^(Z|$)/);
});

test("ending that fetch leaves the agents that have started", async () => {
  const rig = await useRig({ linear: { latencyMs: 500 } });
  const idle = await createRepository(rig.machine, "acme/idle");
  await rig.machine.git(idle.clone, "config", "remote.origin.uploadpack", "sleep 600; :");
  rig.configure({ workspace: { knownRepositories: ["acme/shop", "acme/idle"] }, git: { fetchTimeoutSeconds: 600 } });
  const id = rig.addTicket();

  expect((await rig.crew("run")).exitCode).toBe(0);

  expect([await rig.stateAfterPass(id), rig.record(id).launch.sequence]).toEqual(["working", 1]);
});

test("nothing is fetched in a dry run, or while launches are on hold", async () => {
  const rig = await useRig({ linear: { latencyMs: 500 } });
  const fetches = await onFetch(rig);
  rig.addTicket();

  await rig.crew("run", "--dry-run");
  await rig.crew("pause");
  await rig.crew("run");

  expect([rig.linear.requests.length, fetches()]).toEqual([2, []]);
});

test("a merge that lands while a slow tracker is being asked is in the base", async () => {
  const rig = await useRig({ linear: { latencyMs: 4000 } });
  const fetches = await onFetch(rig, `git-upload-pack "$@"; echo yes >${rig.probe}/served; exit`);
  const id = rig.addTicket();
  const crew = rig.start("run");
  await expect.poll(() => rig.probed("served")).toBe("yes");
  await expect.poll(() => rig.linear.requests).not.toEqual([]);
  rig.linear.setLatency(0);

  const merged = await rig.repository.push({ "merged.txt": "merged" });
  await crew.ended();

  expect([rig.record(id).base.commit, fetches().length]).toEqual([merged, 2]);
});
