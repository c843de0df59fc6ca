import { existsSync, rmSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { useRemoteRig } from "../remote/rig.ts";
import { commit } from "../support/crew-rig.ts";
import { CREW_BIN } from "../support/machine.ts";
import { worked } from "./worked-rig.ts";

test("runs on a runner whose records are damaged or gone are saved to the local clone and removed", async () => {
  const rig = await useRemoteRig("ssh");
  const { runner, machine } = rig;
  const start = (file: string) => worked(rig, `${commit(file)}; echo draft >draft.txt`, rig.addRemote());
  const [damaged, lost] = [await start("damaged.txt"), await start("lost.txt")];
  await rig.crew("run");
  const left = () => [damaged, lost].filter((id) => existsSync(runner.worktree(id)));

  const env = { XDG_STATE_HOME: `${machine.root}/other` };
  expect((await machine.run([process.execPath, CREW_BIN, "reap"], { env })).stdout).toContain("another machine");
  expect(await rig.crew("reap")).toMatchObject({ exitCode: 0, all: "Nothing to reap." });
  truncateSync(rig.recordPath(damaged), 20);
  rmSync(rig.recordPath(lost));

  expect(await rig.crew("cleanup", damaged)).toMatchObject({ exitCode: 0 });
  expect(left()).toEqual([lost]);
  expect(await rig.crew("reap")).toMatchObject({ exitCode: 0 });

  expect([left(), await rig.windows()]).toEqual([[], []]);
  for (const [id, file] of [
    [damaged, "damaged.txt"],
    [lost, "lost.txt"],
  ]) {
    const [{ folder }] = JSON.parse((await rig.crew("rescue", "restore", id, "--json")).stdout);
    expect([`${folder}/${file}`, `${folder}/draft.txt`].map(existsSync)).toEqual([true, true]);
  }
});
