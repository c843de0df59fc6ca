import { cpSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import which from "which";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

/** A checkout on a machine whose PATH holds only stand-ins and what the scripts themselves need. */
function freshMachine({ uid = 0, manager = "apt-get", has = ["git", "ps"] } = {}) {
  const machine = useMachine();
  const bin = join(machine.root, "bin");
  const program = (name: string, script = "") => machine.program(name, `#!/bin/sh\n${script}\n`);
  cpSync(join(PROJECT_ROOT, "scripts"), join(machine.home, "scripts"), { recursive: true });
  for (const name of ["sh", "env", "cat", "cksum", "dirname", "cp", "mkdir"])
    symlinkSync(which.sync(name), join(bin, name));
  for (const name of has) program(name);
  program("id", `echo ${uid}`);
  program("uname", "echo Linux");
  program("npm", `echo npm $1; mkdir -p node_modules/.bin; cp ${bin}/id node_modules/.bin/esbuild`);
  program(
    manager,
    `echo "${manager} $*"; for p; do case $p in bubblewrap) cp ${bin}/id ${bin}/bwrap;; tmux|socat) cp ${bin}/id ${bin}/$p;; esac; done`,
  );
  const start = () =>
    machine.run(["/bin/sh", "scripts/setup.sh", "start"], { env: { PATH: bin, CREW_SETUP_SYSTEM_PATH: bin } });
  return { home: machine.home, program, start };
}

test.each(["apt-get", "dnf", "pacman", "apk", "zypper", "brew"])(
  "installs what is missing with %s, once",
  async (manager) => {
    const { start } = freshMachine({ manager });
    const first = await start();
    expect(first.exitCode).toBe(0);
    expect(first.stderr).toMatch(new RegExp(`^${manager} .* tmux bubblewrap socat$`, "m"));
    expect(await start()).toMatchObject({ exitCode: 0, all: "" });
  },
);

test("prints the command when sudo wants a password, and uses sudo when it does not", async () => {
  const { start, program } = freshMachine({ uid: 1000, manager: "dnf" });
  program("sudo", "exit 1");
  expect(await start()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("sudo dnf install -y tmux bubblewrap socat"),
  });
  program("sudo", '[ "$1" = -n ] || exec "$@"');
  expect((await start()).exitCode).toBe(0);
});

test("goes on when only the sandbox's tools cannot be had", async () => {
  const { start } = freshMachine({ uid: 1000, has: ["git", "ps", "tmux"] });
  expect(await start()).toMatchObject({ exitCode: 0, stderr: expect.stringContaining("Going on without") });
});

test("installs npm packages again when the lockfile changes", async () => {
  const { start, home } = freshMachine();
  await start();
  writeFile(join(home, "package-lock.json"), "{}");
  expect((await start()).stderr).toBe("npm ci");
});

test("leaves a linked node_modules alone", async () => {
  const { start, home } = freshMachine();
  symlinkSync(home, join(home, "node_modules"));
  expect((await start()).stderr).not.toContain("npm ci");
});
