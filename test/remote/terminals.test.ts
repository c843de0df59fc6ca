import { expect, test } from "vitest";
import which from "which";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { useRemoteRig } from "./rig.ts";
import { PROVIDERS } from "./runners.ts";

test("a cmux workspace shows a run on a runner, with its state, and goes with it", async () => {
  const rig = await useRemoteRig("ssh");
  const app = installCmux(rig.machine);
  const own = async () => (await app.workspaces()).filter(({ description }) => description !== null);
  const id = rig.addRemote();
  rig.script(id, ['echo "I am $CREW_TICKET"']);
  await rig.crew("run");

  const [workspace] = await own();
  expect(workspace).toMatchObject({ title: id, pill: { text: "scripted · working" } });
  const screen = async () => (await rig.machine.run(["cmux", "read-screen", "--workspace", workspace.id])).stdout;
  await expect.poll(screen).toContain(`I am ${id}`);
  await rig.crew("pause", id);
  expect(await own()).toMatchObject([{ pill: { text: "scripted · paused" } }]);
  await rig.crew("cleanup", id);
  expect(await own()).toEqual([]);
});

test("a run's terminal asks for its ports to be forwarded", async () => {
  const rig = await useRemoteRig("ssh", { config: { orchestrator: { ports: { perRun: 2 } } } });
  // Here the runner's loopback is this machine's own, so the ports cannot really be joined.
  rig.machine.program(
    "ssh",
    `#!/bin/sh\ncase "$*" in *" -L "*) echo "$*" >${rig.probe}/asked; exit ;; esac\nexec ${which.sync("ssh")} "$@"\n`,
  );
  const id = rig.addRemote();
  await rig.crew("run");
  const { first } = rig.record(id).ports;
  const forwards = [first, first + 1].map((port) => `-L 127.0.0.1:${port}:localhost:${port}`);
  await expect.poll(() => rig.probed("asked") ?? "").toContain(`${forwards.join(" ")} one`);
});

test.each(PROVIDERS)(
  "an agent that is lost with the %s runner's tmux is resumed in the same local window",
  async (provider) => {
    const rig = await useRemoteRig(provider);
    const id = rig.addRemote();
    rig.script(id, ["echo first start", "echo second start"]);
    await rig.crew("run");
    await expect.poll(() => rig.screen(id)).toContain("first start");

    await rig.runner.tmux("kill-server");

    await expect.poll(async () => (await rig.crew("run")) && rig.screen(id)).toContain("second start");
    expect([rig.record(id).retries, await rig.windows()]).toEqual([0, [id]]);
  },
);
