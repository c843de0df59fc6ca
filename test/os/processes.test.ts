import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { readIfPresent } from "../../src/os/files.ts";
import { endProcesses, processesAlive } from "../../src/os/processes.ts";
import { useMachine } from "../support/use-machine.ts";

function setUp() {
  const machine = useMachine();
  const isAlive = async (pid: string) =>
    /^\s*[^Z\s]/.test((await machine.run(["ps", "-o", "stat=", "-p", pid])).stdout);

  /** Runs the script in a session of its own. It reports the process of interest with `echo $! > "$PID"`. */
  async function start(script: string, env: object) {
    const file = `${machine.root}/${randomUUID()}`;
    const argv = ["/bin/sh", "-c", `exec >/dev/null 2>&1; ${script}`];
    const child = machine.run(argv, { env: { ...env, PID: file }, detached: true });
    await expect.poll(() => readIfPresent(file)).toMatch(/^\d+\n/);
    const pid = readIfPresent(file)?.trim() ?? "";
    machine.onDispose(async () => {
      if (await isAlive(pid)) process.kill(Number(pid), "SIGKILL");
      child.kill("SIGKILL");
    });
    return pid;
  }

  return { machine, host: machine.host(), token: randomUUID(), start, isAlive };
}

const DETACHED = 'sleep 300 & echo $! > "$PID"';

test("ends detached, scrubbed, stopped and stubborn processes, and no others", async () => {
  const { host, token, start, isAlive } = setUp();
  const scripts = [
    DETACHED,
    `${DETACHED}; kill -STOP $!`,
    `(trap '' TERM; exec env -i sleep 300) & echo $! > "$PID"; wait`,
    ...(host.platform === "linux" ? [`(env -i ${DETACHED}); exec sleep 300`] : []),
  ];
  const doomed = await Promise.all(scripts.map((script) => start(script, { CREW_RUN: token })));
  const lookalikes = [{ CREW_RUN: `${token}0` }, { NOT_CREW_RUN: token }, { NOTE: `a\nCREW_RUN=${token}` }];
  const others = await Promise.all(lookalikes.map((env) => start(DETACHED, env)));
  expect(await processesAlive(host, [token, "absent"])).toEqual(new Set([token]));

  await endProcesses(host, token);
  expect(await Promise.all(doomed.map(isAlive))).not.toContain(true);
  expect(await Promise.all(others.map(isAlive))).not.toContain(false);
  expect(await processesAlive(host, [token])).toEqual(new Set());
});

test("a process gets the chance to tidy up, and many runs take one command", async () => {
  const { machine, host, token, start } = setUp();
  await start(`trap 'echo yes > "$HOME/tidied"; exit' TERM; ${DETACHED}; while :; do sleep 1; done`, {
    CREW_RUN: token,
  });
  const exec = vi.spyOn(host, "exec");
  await Promise.all([token, `${token}-a`, `${token}-b`].map((each) => endProcesses(host, each)));
  expect(readIfPresent(`${machine.home}/tidied`)).toBe("yes\n");
  expect(exec).toHaveBeenCalledTimes(1);
});

test("the scan written for macOS works with this machine's ps", async () => {
  const { machine, host, token, start, isAlive } = setUp();
  // procps spells -E as e.
  if (host.platform === "linux") {
    machine.program("ps", '#!/bin/sh\n[ "$1" = -AEww ] && { shift; set -- axeww "$@"; }\nexec /bin/ps "$@"\n');
  }
  const doomed = await start(`env -i ${DETACHED}; wait`, { CREW_RUN: token });
  const mention = await start(`: CREW_RUN=${token} ; ${DETACHED}; wait`, {});
  await endProcesses({ ...host, platform: "darwin" }, token);
  expect([await isAlive(doomed), await isAlive(mention)]).toEqual([false, true]);
});

test("a scan that sees nothing, or an empty token, is an error", async () => {
  const { machine, host, token } = setUp();
  for (const name of ["grep", "ps"]) machine.program(name, "#!/bin/sh\nexit 2\n");
  await expect(endProcesses(host, token)).rejects.toThrow("cannot be read");
  await expect(endProcesses(host, "")).rejects.toThrow("not a run's token");
});
