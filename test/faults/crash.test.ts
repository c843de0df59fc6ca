import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import type { Rig } from "../support/crew-rig.ts";
import { wholeJourney } from "../support/journey.ts";
import { CREW_BIN, writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const CRASH = `${import.meta.dirname}/../support/crash.cjs`;
const LONG = { timeout: 900_000 };

async function crashes({ machine }: Rig, env: object, ...args: string[]) {
  const result = await machine.run([process.execPath, "--require", CRASH, CREW_BIN, ...args], { env, detached: true });
  return result.signal === "SIGKILL";
}

test(
  "killed after any effect of a launch, one more pass gives one agent, a whole worktree and the right status",
  LONG,
  async () => {
    const rig = await useRig({ files: { "a.txt": "a", "b/c.txt": "c" } });
    let effects = 0;
    for (let killed = true; killed; ) {
      effects += 1;
      const id = rig.addTicket();
      killed = await crashes(rig, { CRASH_AFTER: String(effects) }, "run");

      const result = await rig.crew("run");

      const where = `after effect ${effects}: ${result.all}`;
      expect([result.exitCode, rig.state(id), rig.linear.statusOf(id)], where).toEqual([0, "working", "In Progress"]);
      await expect.poll(() => rig.prompts(id), { message: where }).toHaveLength(1);
      expect([await rig.windows(), rig.linear.comments(id).length], where).toEqual([[id], 1]);
      expect(await rig.machine.git(rig.worktree(id), "status", "--short"), where).toBe("");
      rig.linear.setStatus(id, "Done");
      // Cleanup gets its share of the crashes.
      await crashes(rig, { CRASH_AFTER: String(effects) }, "run");
      expect([await rig.stateAfterPass(id), rig.prompts(id).length], where).toEqual([undefined, 1]);
    }
    expect(effects).toBeGreaterThan(15);
    expect(
      await rig.machine.git(rig.repository.clone, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/crew"),
    ).toBe("refs/heads/main");
  },
);

test("killed in the middle of a checkout, one more pass gives a whole worktree", LONG, async () => {
  const files = Object.fromEntries(Array.from({ length: 20 }, (_, index) => [`file-${index}.txt`, "text"]));
  const rig = await useRig({ files: { ...files, ".gitattributes": "file-15.txt filter=slow\n" } });
  const filter = `mkdir ${rig.probe}/checking-out 2>/dev/null && touch ${rig.probe}/halfway && sleep 600; cat`;
  await rig.machine.git(rig.repository.clone, "config", "filter.slow.smudge", filter);
  const id = rig.addTicket();
  const crew = rig.start("run");
  await expect.poll(() => rig.probed("halfway")).toBe("");
  await crew.signal("SIGKILL");

  expect(await rig.stateAfterPass(id)).toBe("working");

  expect(await rig.machine.git(rig.worktree(id), "status", "--short")).toBe("");
  await expect.poll(() => rig.prompts(id)).toHaveLength(1);
});

test("the whole journey ends the same with crew killed after each kind of effect", LONG, async () => {
  let seen = "";
  await wholeJourney((rig) => {
    seen = writeFile(`${rig.machine.root}/seen-effects`, "");
    return () => crashes(rig, { CRASH_SEEN: seen }, "run");
  });
  const kinds = readFileSync(seen, "utf8");
  for (const kind of [
    "request issueUpdate",
    "request attachment",
    "process gh",
    "process tmux",
    "record verifying",
    "record done",
  ]) {
    expect(kinds).toContain(kind);
  }
});
