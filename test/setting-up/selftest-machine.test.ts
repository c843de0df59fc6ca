import { readdirSync, readFileSync } from "node:fs";
import { describe, expect, test } from "vitest";
import { type Machine, writeFile } from "../support/machine.ts";
import { installCmux } from "../support/stand-ins/cmux.ts";
import { passForMac } from "../support/stand-ins/mac.ts";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";
import { standInManagers } from "../upkeep/managers.ts";
import { hidePrograms, REAL_AGENTS } from "./newcomer.ts";

function withLogins(machine: Machine) {
  for (const file of [".npmrc", ".ssh/id", ".config/gh/hosts.yml"]) writeFile(`${machine.home}/${file}`, "# dummy\n");
  return machine;
}

async function findings(machine: Machine) {
  const { stdout, exitCode } = await machine.crew("selftest", "--machine", "--json");
  const { checks } = JSON.parse(stdout).machine;
  const others = checks.filter(({ result }) => result !== "pass");
  return { exitCode, stdout, others: others.map(({ result, name, detail }) => `${result} ${name}: ${detail}`) };
}

describe.runIf(process.platform === "linux")("crew selftest tries the machine", () => {
  test("with no config or agent, and leaves nothing behind", async () => {
    const machine = withLogins(useMachine());
    const managers = standInManagers(machine);
    managers.set("runs");
    expect(await machine.crew("selftest")).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--machine") });
    const { all, exitCode } = await machine.crew("selftest", "--machine");
    expect(all).toMatch(
      /^This machine: crew \S+, Linux .*bubblewrap.*\n(ok .*\n)+This machine passed: \d+ ok, 0 warn, 0 FAIL\.$/,
    );
    expect(exitCode).toBe(0);
    for (const part of ["sandbox", "network", "file watching", "processes", "locks", "terminal", "service"]) {
      expect(all).toContain(`ok    ${part}: `);
    }
    expect(managers.calls()).toContain("disable groundcrew-selftest.service");
    expect(managers.calls()).not.toContain("groundcrew.service");
    expect(readdirSync(machine.home).filter((name) => name.includes("selftest"))).toEqual([]);
    const root = /\/tmp\/crew-demo-\w+/.exec(managers.calls())[0];
    await expect.poll(async () => (await machine.run(["ps", "-Aww", "-o", "args="])).stdout).not.toContain(root);
  });

  test("on what passes for a Mac, inside cmux", async () => {
    const machine = withLogins(useMachine());
    passForMac(machine);
    const cmux = installCmux(machine);
    standInManagers(machine).set("runs");
    const { stdout, ...found } = await findings(machine);
    expect(found).toEqual({ exitCode: 0, others: [] });
    expect(stdout).toMatch(/Safehouse.*cmux answers.*launchd runs crew/s);
    expect((await cmux.workspaces()).map(({ title }) => title)).not.toContain("crew selftest");
  });

  test("and names each assumption that does not hold, and not the user's home", async () => {
    const rig = await useRig({ config: { sandbox: { kind: "safehouse" } } });
    const machine = withLogins(rig.machine);
    // A sandbox that confines nothing, a tmux that drops messages, and no scope for its server.
    installSafehouse(machine);
    machine.program("tmux", '#!/bin/sh\n[ "$2" = load-buffer ] || exec /usr/bin/tmux "$@"\n');
    standInManagers(machine).set("runs");
    machine.program("systemd-run", "#!/bin/sh\nexit 1\n");
    const { exitCode, stdout, others } = await findings(machine);
    expect(others).toEqual(
      expect.arrayContaining(
        [
          /^fail sandbox: expected that it cannot change what is read-only, but it could/,
          /^fail sandbox: .*other worktrees.*<temporary>\/dev\/neighbour/,
          /^fail sandbox: .*logins, but it could: .*~\/.ssh, ~\/.config\/gh$/,
          /^fail network: /,
          /^fail terminal: expected that a message arrives/,
          /^fail service: .*goes on when the service stops, but it was ended/,
        ].map((pattern) => expect.stringMatching(pattern)),
      ),
    );
    expect([exitCode, stdout.includes(machine.home)]).toEqual([1, false]);
    expect(readFileSync(`${machine.home}/.ssh/id`, "utf8")).toBe("# dummy\n");
  });

  test("and Ctrl-C ends its processes, and is no pass", async () => {
    const rig = await useRig();
    const running = rig.start("selftest", "--machine");
    const listing = async () => (await rig.machine.run(["ps", "-Aww", "-o", "args="])).stdout;
    await expect.poll(running.output).toContain("file watching");
    expect(await running.signal("SIGINT")).toMatchObject({
      exitCode: 1,
      all: expect.stringContaining("not tried to the end"),
    });
    expect(running.output()).not.toContain("FAIL  ");
    await expect.poll(listing).not.toMatch(/^sleep 90\.\d{9}$/m);
  });

  test("before the agents, and says what a broken sandbox leaves untried", async () => {
    const { machine } = await useRig();
    hidePrograms(machine, REAL_AGENTS);
    machine.program("bwrap", "#!/bin/sh\nexit 1\n");
    expect(await machine.crew("selftest")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringMatching(
        /FAIL {2}sandbox.*ok {4}terminal.*warn {2}not tried.*This machine failed.*scripted failed/s,
      ),
    });
  });
});
