import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listIfPresent } from "../../src/os/files.ts";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

// Spares are made at idle priority, so they take long on a busy machine.
const PATIENT = { timeout: 100_000 };
const FILES = { ".gitignore": "node_modules\n", "package.json": "{}", "package-lock.json": "one\n" };

/** A repository that has had one ticket. `npm` is a stand-in; for a spare it also runs `spare.sh` from the probe. */
async function useUsedRig(config = {}) {
  const rig = await useRig({
    files: FILES,
    config: { orchestrator: { pollIntervalMilliseconds: 300 }, spares: { perRepository: 1 }, ...config },
  });
  const { machine, probe } = rig;
  machine.program(
    "npm",
    `#!/bin/sh
[ "$1" = ci ] || exit
echo "\${CREW_TICKET:-spare}" >>${probe}/installs
[ -n "$CREW_TICKET" ] || [ ! -f ${probe}/spare.sh ] || . ${probe}/spare.sh
mkdir -p node_modules; cp package-lock.json node_modules/locked; echo home >~/made`,
  );
  rig.script("any", [
    `echo private >node_modules/$CREW_TICKET; echo $(ls node_modules; cat node_modules/locked ~/made) >${probe}/$CREW_TICKET`,
  ]);
  const shelves = join(machine.stateDir, "spares");
  const shelf = () => join(shelves, readdirSync(shelves)[0]);
  const all = () => listIfPresent(shelf()).flatMap((name) => (name === "used" ? [] : join(shelf(), name)));
  return {
    ...rig,
    shelf,
    all,
    ready: () => all().filter((spare) => statSync(`${spare}/ready`, { throwIfNoEntry: false })?.size),
    installs: () => rig.probed("installs")?.split("\n"),
    inSpare: (script: string) => writeFile(join(probe, "spare.sh"), script),
    async launch() {
      const id = rig.addTicket();
      await rig.crew("run");
      await expect.poll(() => rig.probed(id)).toBeTruthy();
      return id;
    },
  };
}

test("a watch keeps a spare; launches take it with no install, and it is replaced and refreshed", async () => {
  const rig = await useUsedRig();
  const first = await rig.launch();
  const watch = rig.watch();
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  const tip = await rig.repository.push({ later: "" });
  const second = await rig.launch();

  expect(rig.probed(second)).toBe(`${second} locked one home`);
  expect(await rig.machine.git(rig.worktree(second), "rev-parse", "HEAD")).toBe(tip);
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  expect(rig.installs()).toEqual([first, "spare", "spare"]);
  expect((await watch.signal("SIGINT")).exitCode).toBe(0);

  const [outdated] = rig.ready();
  await rig.repository.push({ "package-lock.json": "two\n" });
  const again = rig.watch();
  await expect.poll(() => rig.ready().filter((spare) => spare !== outdated), PATIENT).toHaveLength(1);
  await again.signal("SIGINT");
  expect(existsSync(outdated)).toBe(false);
  const third = await rig.launch();
  expect([rig.probed(third), rig.installs().includes(third)]).toEqual([`${third} locked two home`, false]);
}, 300_000);

test("a spare's install has the secrets and the proxy, is confined, and runs at the lowest priority", async () => {
  const rig = await useUsedRig({ remote: { secretNames: ["BUILD_TOKEN"] } });
  const registry = createServer((_, response) => response.end("served"));
  await new Promise((resolve) => registry.listen(0, "127.0.0.1", resolve));
  rig.machine.onDispose(() => registry.close());
  const url = `http://127.0.0.1:${registry.address().port}/`;
  writeFile(join(rig.machine.home, ".npmrc"), `registry=${url}\n`);
  rig.machine.env.BUILD_TOKEN = "dummy-token";
  rig.inSpare(
    `echo $BUILD_TOKEN $(nice) $(curl -s ${url}) $(cat ${rig.repository.clone}/package.json) >${rig.probe}/seen`,
  );
  await rig.launch();
  rig.watch();
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  expect(rig.probed("seen")).toBe("dummy-token 19 served");
  expect((await rig.machine.run(["grep", "-rl", "dummy-token", rig.machine.stateDir])).stdout).toBe("");
});

test.each(["SIGKILL", "SIGINT"] as const)(
  "a spare being made holds no launch up, and after %s is never used and is cleared",
  async (signal) => {
    const rig = await useUsedRig();
    rig.inSpare("mkdir node_modules; touch node_modules/half; exec sleep 600");
    await rig.launch();
    const watch = rig.watch();
    await expect.poll(rig.installs, PATIENT).toContain("spare");
    const [half] = rig.all();
    await rig.launch();
    await watch.signal(signal);
    const id = await rig.launch();
    expect(rig.probed(id)).toBe(`${id} locked one home`);

    rmSync(join(rig.probe, "spare.sh"));
    rig.watch();
    await expect.poll(rig.ready, PATIENT).toHaveLength(1);
    expect(existsSync(half)).toBe(false);
    expect((await rig.machine.run(["ps", "-Aww", "-o", "args="])).stdout).not.toContain(half);
  },
);

test.each([
  ["fails", "echo no such package; exit 3", "the install failed (exit code 3): no such package"],
  ["never ends", "exec sleep 600", "the install failed (it timed out)"],
])("an install that %s is reported, and not tried again at once", async (_, script, message) => {
  const rig = await useUsedRig();
  rig.inSpare(script);
  await rig.launch();
  if (script.includes("sleep")) rig.configure({ orchestrator: { installTimeoutMinutes: 0.05 } });
  const watch = rig.watch();
  await expect.poll(watch.output, PATIENT).toContain(`No spare of acme/shop; trying again in 5 min: ${message}`);
  await expect.poll(rig.all, PATIENT).toEqual([]);
  expect(watch.output().match(/No spare/g)).toHaveLength(1);
});

test("spares stay within their disk", async () => {
  const rig = await useUsedRig({ spares: { perRepository: 3, maximumMegabytes: 1 } });
  rig.inSpare("head -c 2000000 /dev/urandom >~/large");
  await rig.launch();
  const watch = rig.watch();
  await expect.poll(watch.output, PATIENT).toContain("No room for a spare of acme/shop");
  expect(rig.all()).toEqual([]);
});

test.each([
  ["the repository has not been used for a week", (rig) => utimesSync(join(rig.shelf(), "used"), 1, 1)],
  ["they are turned off", (rig) => rig.configure({ spares: { perRepository: 0 } })],
  ["the disk is below its floor", (rig) => rig.configure({ orchestrator: { minimumFreeDiskMegabytes: 1e9 } })],
])("spares are dropped when %s", async (_, change) => {
  const rig = await useUsedRig();
  await rig.launch();
  const watch = rig.watch();
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  await watch.signal("SIGINT");
  change(rig);
  rig.watch();
  await expect.poll(rig.all, PATIENT).toEqual([]);
});

test("with no git identity and no sandbox the agent can commit, and cleanup keeps its ignored file", async () => {
  const rig = await useRig({ files: { ".gitignore": "*.db\n" }, config: { sandbox: { kind: "none" } } });
  writeFile(join(rig.machine.home, ".gitconfig"), "[user]\nuseConfigOnly = true\n");
  const id = rig.addTicket();
  rig.script(id, [`head -c 2000000 /dev/zero >data.db; ${commit()}; git log -1 --format=%an >${rig.probe}/author`]);
  await rig.crew("run");
  await expect.poll(() => rig.probed("author")).toBe("crew");
  expect((await rig.crew("cleanup", id)).all).toContain("kept 1 ignored file (2.0 MB)");
});
