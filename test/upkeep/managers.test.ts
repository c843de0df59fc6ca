import { existsSync, symlinkSync } from "node:fs";
import { expect, test } from "vitest";
import { openServiceManager } from "../../src/adapters/services/registry.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { standInManagers } from "./managers.ts";

const AWKWARD = `a b %h $HOME \${HOME} "it's" \\n <&> é`;
const PLATFORMS = ["linux", "darwin"] as const;

test.each(PLATFORMS)("the manager on %s starts, replaces, reports and removes the service", async (platform) => {
  const machine = useMachine();
  const standIn = standInManagers(machine);
  const manager = openServiceManager({ ...machine.host(), platform });
  await manager.require();
  expect((await manager.status()).state).toBe("not-installed");

  writeFile(manager.file, manager.render({ argv: ["/bin/true"], env: {} }));
  await manager.start();
  await manager.start();
  expect(await manager.status()).toMatchObject({ state: "running", pid: 4242 });
  standIn.set("crashes");
  expect(await manager.status()).toMatchObject({ state: "failing", exitCode: 2 });

  await manager.remove();
  expect([(await manager.status()).state, existsSync(manager.file)]).toEqual(["not-installed", false]);
});

test.each(PLATFORMS)("a manager that does not run on %s is an error with an alternative", async (platform) => {
  const machine = useMachine();
  for (const name of ["systemctl", "launchctl"]) machine.program(name, "#!/bin/sh\necho 'No bus' >&2; exit 1");
  await expect(openServiceManager({ ...machine.host(), platform }).require()).rejects.toMatchObject({
    remedy: expect.stringContaining("tmux new-session"),
  });
});

test.runIf(process.platform === "linux").each(["with space %", AWKWARD])(
  "the real systemd-analyze accepts the unit for a program called %s, and reads its words back",
  async (name) => {
    const machine = useMachine();
    const manager = openServiceManager(machine.host());
    const program = `${machine.root}/${name}`;
    symlinkSync("/bin/true", program);
    writeFile(manager.file, manager.render({ argv: [program, AWKWARD], env: { PLACE: AWKWARD } }));
    const verify = (env = {}) =>
      machine.run(["systemd-analyze", "--user", "verify", manager.file], {
        env: { XDG_RUNTIME_DIR: machine.root, ...env },
      });

    expect(await verify()).toMatchObject({ exitCode: 0, all: "" });

    const { stdout } = await verify({ SYSTEMD_LOG_LEVEL: "debug" });
    const commandLine = /Command Line: (.*)/.exec(stdout)[1];
    const words = (await machine.run(["sh", "-c", `printf '%s\\n' ${commandLine}`])).stdout.split("\n");
    // systemd turns `$$` into `$` only as it starts the command.
    expect(words.slice(-2)).toEqual([program, AWKWARD].map((word) => word.split("$").join("$$")));
    for (const line of [
      `Environment: PLACE=${AWKWARD}`,
      "KillMode: process",
      "Restart: on-failure",
      "OOMPolicy: continue",
    ]) {
      expect(stdout).toContain(`${line}\n`);
    }
  },
);

test("the launchd agent keeps text as text, and lets agents outlive crew", () => {
  const manager = openServiceManager({ ...useMachine().host(), platform: "darwin" });
  const plist = manager.render({ argv: ["/a b/node", "</string>&"], env: { PLACE: "<&>%$" } });
  expect(plist).toContain("<string>/a b/node</string>\n    <string>&lt;/string&gt;&amp;</string>");
  expect(plist).toContain("<key>PLACE</key><string>&lt;&amp;&gt;%$</string>");
  expect(plist).toContain("<key>AbandonProcessGroup</key><true/>");
});
