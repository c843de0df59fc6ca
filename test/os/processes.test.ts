import { randomUUID } from "node:crypto";
import { expect, test, vi } from "vitest";
import { detached } from "../../src/jobs/script.ts";
import { readIfPresent } from "../../src/os/files.ts";
import { endProcesses, markText, processesAlive } from "../../src/os/processes.ts";
import { quote } from "../../src/os/shell.ts";
import { writeFile } from "../support/machine.ts";
import { installMacPs } from "../support/stand-ins/mac.ts";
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

test("on macOS, where ps hides the environment of shells, a step and its orphans end and its terminal's script stays", async () => {
  const { machine, host, token, start, isAlive } = setUp();
  installMacPs(machine);
  const mac = { ...host, platform: "darwin" as const };
  const step = (script: string, own = token) => `/bin/sh -c ${quote(markText(mac, own, "group") + script)}; sleep 20`;
  const node = `${process.execPath} -e "setTimeout(() => {}, 3e5)" & echo $! > "$PID"`;
  const doomed = await Promise.all([
    start(step(`${DETACHED}; wait`), {}),
    start(step(`(${DETACHED})`), {}),
    start(node, { CREW_RUN: token }),
  ]);
  const others = await Promise.all([
    start(`: CREW_RUN=${token} ; ${DETACHED}; wait`, {}),
    start(`${DETACHED}; ${step("sleep 300")}`, {}),
    start(step(`(${DETACHED})`, `${token}0`), {}),
  ]);
  await expect.poll(() => processesAlive(mac, [token, `${token}0`])).toEqual(new Set([token, `${token}0`]));
  await endProcesses(mac, token);
  expect(await Promise.all(doomed.map(isAlive))).toEqual([false, false, false]);
  expect(await Promise.all(others.map(isAlive))).toEqual([true, true, true]);
  await endProcesses(mac, `${token}0`);
});

test("a job starts, and outlives a hang-up, with no setsid and a nohup that gives up", async () => {
  const { machine, token } = setUp();
  const script = writeFile(`${machine.home}/job.sh`, 'kill -HUP $$; echo alive >"$HOME/job"');
  machine.program("nohup", "#!/bin/sh\nexit 127\n");
  const [, ...args] = detached(script, token).argv;
  await machine.run(["/bin/bash", ...args], { env: { PATH: `${machine.root}/bin` } });
  await expect.poll(() => readIfPresent(`${machine.home}/job`)).toBe("alive\n");
});

test("a scan that sees nothing, or an empty token, is an error", async () => {
  const { machine, host, token } = setUp();
  for (const name of ["grep", "ps"]) machine.program(name, "#!/bin/sh\nexit 2\n");
  await expect(endProcesses(host, token)).rejects.toThrow("cannot be read");
  await expect(endProcesses(host, "")).rejects.toThrow("not a run's token");
});
