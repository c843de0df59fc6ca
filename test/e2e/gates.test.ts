import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { NO_FINDINGS, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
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
  expect(await rig.status(id)).toMatchObject({
    outcome: "passed",
    caveats: [expect.stringMatching(/install fails without the build secrets/)],
  });
  expect((await rig.crew("repos", "try")).stdout).toMatch(/warn +install without secrets.*ok +gate test/s);
});

test.each(["auto", "none"])("with build secrets, gates check the commit's build, not the base's (%s)", async (kind) => {
  const install = "test -f build/addon || { test -s addon.c && mkdir -p build && cp addon.c build/addon; }";
  const rig = await useRig({
    files: {
      ...yaml({ install, copy: [".env"], gates: { test: "test -f .env && grep good build/addon" } }),
      "addon.c": "good\n",
      ".gitignore": "build\n.env\n",
    },
    config: { sandbox: { kind } },
  });
  writeFile(`${rig.repository.clone}/.env`, "");
  rig.machine.env.NPM_TOKEN = "a-dummy-build-secret";
  const id = rig.addTicket();
  rig.script(id, [turn("addon.c", "bad"), "true >addon.c; git commit -qam Empty; exit", turn("addon.c", "good too")]);
  rig.watch();

  await expect.poll(() => rig.state(id), { timeout: 90_000 }).toBe("in-review");

  const { rounds } = rig.record(id).checking;
  const failed = rounds.map(({ gates }) => gates.filter(({ passed }) => !passed).map(({ name }) => name));
  expect(failed).toEqual([["test"], ["(install without secrets)"], []]);
  expect((await rig.status(id)).caveats).toEqual([]);
});

test("runs that fail together try the base once, and a new failure beside the base's is shown to all", async () => {
  const rig = await useRig();
  const { probe } = rig;
  // Both commits' gates end at the same moment. The new failure comes long before the output's end.
  const meet = `touch ${probe}/$CREW_TICKET.at; until [ -f ${probe}/ENG-1.at -a -f ${probe}/ENG-2.at ]; do sleep 0.05; done`;
  const test = `test -f built || exit 9; if [ -f work.txt ]; then ${meet}; else echo base >>${probe}/bases; fi
    grep -s FAIL work.txt; seq 5000; echo "FAIL old at $PWD/a.js:$$ (0.$$ s)"; exit 1`;
  await rig.repository.push(yaml({ gates: { build: "touch built", test } }));
  const github = await serveOnGithub(rig);
  const [same, worse] = [rig.addTicket(), rig.addTicket()];
  rig.script("any", ["exit 0"]);
  for (const id of [same, worse]) rig.script(id, [turn("work.txt", id === worse ? "FAIL new" : "fine"), "exit 0"]);
  rig.watch();
  await expect.poll(() => [same, worse].map(rig.state)).toEqual(["in-review", "in-review"]);

  expect(rig.prompts(same).slice(1)).toEqual([expect.stringContaining("without your change too: fix it if")]);
  expect(rig.prompts(worse).slice(1)).toEqual([expect.stringMatching(/Only with this change:\s+```\nFAIL new\n```/)]);
  expect((await rig.status(same)).caveats).toEqual(["unverified: test fails here, and on main too"]);
  const { body } = github.pullRequests.find(({ title }) => title.startsWith(worse));
  expect(body).toMatch(/which adds: FAIL new\n.*Ticket:.*Only with this change, `test` prints:\s+```\nFAIL new/s);
  expect((await rig.crew("status", worse)).stdout).toMatch(/Only with this change:\s+FAIL new/);

  const later = rig.addTicket();
  rig.script(later, [turn(), "exit 0"]);
  await rig.crew("run");
  await expect.poll(() => rig.state(later)).toBe("in-review");
  expect(rig.probed("bases")).toBe("base");
});

test.each([
  ["shared", {}],
  ["for one worktree", { installs: { maximumMegabytes: 0 } }],
  ["unconfined", { sandbox: { kind: "none" } }],
])("what an install changes is neither blamed on the agent nor delivered: %s", async (_, config) => {
  const install =
    "echo new >>'a b.lock'; echo new >>b.lock; rm old; mkdir -p node_modules; touch node_modules/a package-lock.json";
  const rig = await useRig({
    files: { ...yaml({ install, gates: { test: "grep new b.lock" } }), "a b.lock": "", "b.lock": "", old: "" },
    config,
  });
  const [all, own] = [rig.addTicket(), rig.addTicket()];
  rig.script(all, [`test -f node_modules/a && ${turn()}`]);
  rig.script(own, ["echo mine >>b.lock; git commit -qm Mine b.lock; exit 0"]);
  rig.watch();

  await expect.poll(() => [all, own].map(rig.state)).toEqual(["in-review", "in-review"]);

  const added = async (id) => await rig.machine.git(rig.repository.remote, "diff", "--numstat", "main", rig.branch(id));
  expect([await added(all), await added(own)]).toEqual(["1\t0\twork.txt", "1\t0\tb.lock"]);
  expect([all, own].map((id) => rig.prompts(id).length)).toEqual([1, 1]);
});
