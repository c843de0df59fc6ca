import { describe, expect, test } from "vitest";
import { isRunning } from "../hosts/runners.ts";
import { commit } from "../support/crew-rig.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { passForMac } from "../support/stand-ins/mac.ts";
import { startTokenEndpoint } from "../support/token-endpoint.ts";
import { useRig } from "../support/use-rig.ts";

describe.runIf(process.platform === "linux")("on what passes for a Mac", () => {
  async function useMac(gates: (orphan: (name: string) => string) => object) {
    const rig = await useRig();
    passForMac(rig.machine);
    const id = rig.addTicket();
    const orphan = (name: string, how = "") => `(${how} sleep 100 & echo $! >${rig.probe}/${name})`;
    rig.configure({ gates: gates(orphan) });
    const alive = (...names: string[]) => Promise.all(names.map((name) => isRunning(rig.machine, rig.probed(name))));
    async function untilGate() {
      await expect.poll(async () => (await rig.stateAfterPass(id)) && rig.probed("gate")).toBeTruthy();
    }
    return { ...rig, id, orphan, alive, untilGate };
  }
  const slowGate = (orphan) => ({ repositories: { "acme/shop": { test: `${orphan("gate")}; sleep 100` } } });

  test("an agent's orphans and a running gate are ended, and a person's process in the worktree is not", async () => {
    const rig = await useMac(slowGate);
    const { machine, id } = rig;
    rig.script(id, [
      `${rig.orphan("plain", "nohup")} >/dev/null; ${rig.orphan("detached", "setsid")}; ${commit()}; exit`,
    ]);
    await rig.untilGate();
    const person = machine.run(["sleep", "100"], { cwd: rig.worktree(id) });
    machine.onDispose(() => person.kill());

    expect(await rig.alive("plain", "detached", "gate")).toEqual([false, true, true]);
    expect((await rig.crew("cleanup", id)).exitCode).toBe(0);
    expect(await rig.alive("detached", "gate")).toEqual([false, false]);
    expect(await isRunning(machine, `${person.pid}`)).toBe(true);
    // A new checkout's files are synced to disk in the background, a moment after it is made.
    const processes = async () => (await machine.run(["ps", "-Aww", "-o", "args="])).stdout;
    await expect.poll(processes).not.toContain(`${machine.stateDir}/work`);
  });

  test("a gate that runs out of time is ended with its wrapper, with no crew running", async () => {
    const rig = await useMac((orphan) => ({ ...slowGate(orphan), timeoutMinutes: 0.1 }));
    rig.script(rig.id, [`${commit()}; exit`]);
    await rig.untilGate();
    await expect.poll(() => rig.alive("gate")).toEqual([false]);
    await rig.crew("cleanup", rig.id);
  });

  test("inside cmux the real claude runs, with a login that was refreshed outside the sandbox", async () => {
    const rig = await useRig();
    const endpoint = await startTokenEndpoint(rig.machine, "claude");
    endpoint.signIn(5);
    passForMac(rig.machine);
    installCmux(rig.machine);
    installClaude(rig.machine);
    const read = `node -p 'fs.readFileSync(process.env.CLAUDE_SECURESTORAGE_CONFIG_DIR + "/.credentials.json", "utf8")'`;
    const id = rig.addTicket({
      labels: ["agent-claude"],
      description: `In acme/shop. @@run<<${read} >${rig.probe}/login>> @@hang`,
    });

    expect(await rig.stateAfterPass(id)).toBe("working");
    await expect.poll(() => rig.probed("login")).toContain("dummy-access-token-2");
    expect([endpoint.presented.length, rig.probed("login").includes("dummy-refresh")]).toEqual([1, false]);
    await rig.crew("cleanup", id);
  });
});
