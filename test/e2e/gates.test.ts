import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { NO_FINDINGS, remoteTip, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { useRig } from "../support/use-rig.ts";

const yaml = (settings: object) => ({ ".crew.yaml": JSON.stringify(settings) });
const folders = (rig) => readdirSync(`${rig.repository.projectDir}/acme`).filter((name) => !name.startsWith("."));

test("gates and the tester get the commit, its install and the copied files, and nothing else of the agent's", async () => {
  const check = "test -f .env && test -f ~/cache && test ! -e ~/mine && test ! -e litter && cmp main.sh installed";
  const rig = await useRig({
    files: {
      ...yaml({
        install: "cp main.sh installed; touch ~/cache",
        copy: [".env"],
        gates: { clean: `${check} && git init -q litter`, test: "sh $PWD/main.sh" },
      }),
      "main.sh": "true\n",
      ".gitignore": "installed\nlitter\n*.local\n",
    },
    config: { team: { tester: { agent: "tester" } } },
  });
  writeFile(`${rig.repository.clone}/.env`, "MODE=test");
  const id = rig.addTicket();
  rig.script(id, [
    `touch ~/mine litter; echo true >helper.local; ${turn("main.sh", ". ./helper.local")}`,
    `git add -f helper.local; ${turn()}`,
  ]);
  rig.script(id, [`${check} && test -f work.txt || exit 1; ${NO_FINDINGS}`], "tester");
  rig.watch();

  await expect.poll(() => rig.state(id)).toBe("in-review");

  expect(rig.prompts(id).slice(1)).toEqual([expect.stringContaining(`${rig.worktree(id)}/main.sh`)]);
  expect(rig.prompts(id)[1]).toMatch(/"test" failed.*helper.local.*clean checkout/s);
  expect(rig.record(id).checking.rounds).toMatchObject([
    { outcome: "failed", gates: [{ passed: true }, { passed: false }] },
    { outcome: "passed", commit: await remoteTip(rig, id), verdicts: [{ role: "tester" }] },
  ]);
  expect(folders(rig)).toEqual(["shop", `shop-${id.toLowerCase()}`]);
  expect(await rig.machine.git(rig.repository.clone, "for-each-ref")).not.toContain("+");
});

test("an install that the commit breaks goes back to the agent, and never sees the build secrets", async () => {
  const rig = await useRig({
    files: {
      ...yaml({ install: "sh package.json", gates: { test: "test -f private" } }),
      "package.json": 'test -n "$NPM_TOKEN" && touch private\n',
      ".gitignore": "private\n",
    },
    config: { remote: { secretNames: ["NPM_TOKEN"] } },
  });
  rig.machine.env.NPM_TOKEN = "a-dummy-build-secret";
  const id = rig.addTicket();
  rig.script(id, [
    turn("package.json", "echo length ${#NPM_TOKEN}; exit 3"),
    `git checkout -q origin/main package.json; ${turn()}`,
  ]);
  rig.watch();

  await expect.poll(() => rig.state(id)).toBe("in-review");

  expect(rig.prompts(id).slice(1)).toEqual([expect.stringMatching(/failed \(exit code 3\).*length 0/s)]);
  expect(rig.record(id).checking.rounds.at(-1).outcome).toBe("passed");
});
