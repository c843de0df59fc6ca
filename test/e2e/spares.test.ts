import { existsSync, readdirSync, rmSync, statSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { listIfPresent } from "../../src/os/files.ts";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

// Spares are made at idle priority, so they take long on a busy machine.
const PATIENT = { timeout: 100_000 };

/** A repository whose agents note which inode its one file has. */
async function useUsedRig(config = {}, files = { "a.txt": "a" }) {
  const rig = await useRig({
    files,
    config: { orchestrator: { pollIntervalMilliseconds: 300 }, spares: { perRepository: 1 }, ...config },
  });
  const { machine, probe } = rig;
  rig.script("any", [`echo $(ls -i a.txt) >${probe}/$CREW_TICKET`]);
  const shelves = join(machine.stateDir, "spares");
  const shelf = () => join(shelves, readdirSync(shelves)[0]);
  const all = () => listIfPresent(shelf()).flatMap((name) => (name === "used" ? [] : join(shelf(), name)));
  return {
    ...rig,
    shelf,
    all,
    ready: () => all().filter((spare) => statSync(`${spare}/ready`, { throwIfNoEntry: false })?.size),
    async launch() {
      const id = rig.addTicket();
      await rig.crew("run");
      await expect.poll(() => rig.probed(id)).toBeTruthy();
      return id;
    },
  };
}

test("a watch keeps a spare; a launch takes it, and it is replaced", async () => {
  const rig = await useUsedRig();
  await rig.launch();
  rig.watch();
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  const { ino } = statSync(`${rig.ready()[0]}/files/a.txt`);
  const tip = await rig.repository.push({ later: "" });
  const second = await rig.launch();

  expect(rig.probed(second)).toBe(`${ino} a.txt`);
  expect(await rig.machine.git(rig.worktree(second), "rev-parse", "HEAD")).toBe(tip);
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
}, 300_000);

test("the gates' clean checkout takes a spare too", async () => {
  const rig = await useUsedRig({}, { "a.txt": "a", ".crew.yaml": "gates: { test: ls -i a.txt work.txt }" });
  const id = rig.addTicket();
  rig.script(id, [`until [ -e ${rig.probe}/go ]; do sleep 0.1; done; ${commit()}; exit`]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("working");
  await expect.poll(rig.ready, PATIENT).toHaveLength(1);
  const { ino } = statSync(`${rig.ready()[0]}/files/a.txt`);
  writeFile(join(rig.probe, "go"), "");
  await expect.poll(() => rig.state(id), PATIENT).toBe("in-review");
  expect(rig.record(id).checking.rounds[0].gates).toMatchObject([
    { passed: true, output: expect.stringContaining(`${ino} a.txt`) },
  ]);
}, 300_000);

test.each(["SIGKILL", "SIGINT"] as const)(
  "a spare being made holds no launch up, and after %s is never used and is cleared",
  async (signal) => {
    const rig = await useUsedRig();
    const du = rig.machine.program("du", `#!/bin/sh\ntouch ${rig.probe}/measuring; exec sleep 600`);
    await rig.launch();
    const watch = rig.watch();
    await expect.poll(() => rig.probed("measuring"), PATIENT).toBeDefined();
    const [half] = rig.all();
    await rig.launch();
    await watch.signal(signal);
    await rig.launch();
    expect(existsSync(`${half}/files/a.txt`)).toBe(true);

    rmSync(du);
    rig.watch();
    await expect.poll(rig.ready, PATIENT).toHaveLength(1);
    expect(existsSync(half)).toBe(false);
    expect((await rig.machine.run(["ps", "-Aww", "-o", "args="])).stdout).not.toContain(half);
  },
);

test("a spare that cannot be made is reported, and not tried again at once", async () => {
  const rig = await useUsedRig();
  await rig.launch();
  rig.machine.program("ln", "#!/bin/sh\nexit 1");
  rig.machine.program(
    "mkdir",
    '#!/bin/sh\ncase "$*" in *.crew-spare-*) echo no room >&2; exit 1 ;; esac; exec /bin/mkdir "$@"',
  );
  const watch = rig.watch();
  await expect.poll(watch.output, PATIENT).toMatch(/No spare of acme\/shop; trying again in 5 min: .*no room/);
  await expect.poll(rig.all, PATIENT).toEqual([]);
  expect(watch.output().match(/No spare/g)).toHaveLength(1);
});

test("spares stay within their disk", async () => {
  const rig = await useUsedRig({ spares: { perRepository: 3, maximumMegabytes: 1 } }, { "a.txt": "a".repeat(2e6) });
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
