import { describe, expect, onTestFinished, test, vi } from "vitest";
import { openCrew } from "../../src/app/open.ts";
import { loadConfig } from "../../src/config/load.ts";
import type { Rig } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";
import { LABEL } from "../terminals/scripts.ts";
import { addRunners, PROVIDERS, type Provider } from "./runners.ts";

async function setUp(kind: Provider | "local") {
  const rig: Rig = await useRig();
  if (kind !== "local") await addRunners(rig, kind);
  const { env } = rig.machine;
  const crew = openCrew((await loadConfig(env)).config, { env, logToFile: false, print() {} });
  const site = await crew.site(kind === "local" ? kind : "one");
  onTestFinished(() => site.close());
  return { rig, crew, site };
}

describe.each(["local", ...PROVIDERS] as const)("the %s site", (kind) => {
  test("is opened once, states what it can do, and can be used again after it is closed", async () => {
    const { crew, site } = await setUp(kind);
    expect(await crew.site(site.host.name)).toBe(site);
    const [isLocal, sleeps] = [kind === "local", kind === "sprite"];
    expect(site.capabilities).toEqual({ watchesFiles: isLocal, keepsSpares: isLocal, sleeps });
    expect(site.keepAwake?.("eng-1") !== undefined).toBe(sleeps);
    site.close();
    expect(site.isLinked()).toBe(isLocal);
    expect((await site.terminal.list()).terminals.size).toBe(0);
    expect(site.isLinked()).toBe(true);
  });
});

test("a listing reports a window that went with its server, opens none, and leaves a closed one alone", async () => {
  const { rig, site } = await setUp("ssh");
  const { host, terminal } = site;
  await host.write([{ path: `${host.home}/agent.sh`, content: "exec cat" }]);
  await terminal.open("eng-1", `${host.home}/agent.sh`, LABEL);
  vi.useFakeTimers({ toFake: ["Date"] });
  onTestFinished(() => void vi.useRealTimers());
  async function isLost(laterMs: number) {
    vi.advanceTimersByTime(laterMs);
    return (await terminal.list()).terminals.get("eng-1").windowLost === true;
  }
  expect(await isLost(0)).toBe(false);

  await rig.machine.tmux("kill-server");
  await expect.poll(async () => (await rig.machine.tmux("list-sessions")).stderr).toContain("no server running");
  expect([await isLost(10_000), await isLost(0), await rig.windows()]).toEqual([true, true, []]);

  rig.machine.program("tmux", "#!/bin/sh\nexit 1");
  await terminal.reopenWindow("eng-1", LABEL);
  await rig.machine.run(["rm", `${rig.machine.root}/bin/tmux`]);
  expect([await isLost(0), await isLost(10_000)]).toEqual([false, true]);

  await terminal.reopenWindow("eng-1", LABEL);
  expect([await isLost(10_000), await rig.windows()]).toEqual([false, [LABEL.title]]);
  await rig.machine.tmux("kill-window", "-t", "=groundcrew:");
  expect([await isLost(10_000), await rig.windows()]).toEqual([false, []]);
});
