import { readdirSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { answer, finding, GATED, NO_FINDINGS, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

const role = (name: string, more = {}) => ({ [name]: { agent: name, ...more } });

async function watched(turns: string[], options = {}, parts: Record<string, string[]> = {}) {
  const rig = await useRig({ files: GATED, ...options });
  const id = rig.addTicket();
  rig.script(id, turns);
  for (const [part, scripts] of Object.entries(parts))
    rig.script(
      id,
      scripts.map((script) => script.replaceAll("PROBE", rig.probe)),
      part,
    );
  rig.watch();
  return { rig, id, reaches: (state) => expect.poll(() => rig.state(id)).toBe(state) };
}

test("an agent cannot weaken the gates, and after the last round a person is asked and nothing is pushed", async () => {
  const weaken = `echo 'gates: {}' >.crew.yaml; ${turn("work.txt", "broken")}`;
  const { rig, id, reaches } = await watched([weaken, "exit 0", "exit 0", turn("work.txt", "fine")]);
  await reaches("needs-input");
  expect([rig.prompts(id).length, await remoteTip(rig, id)]).toEqual([3, ""]);
  expect((await rig.crew("status", id)).stdout).toMatch(/test failed after 3 rounds.*checking/s);

  await rig.crew("send", id, "Write fine");
  await reaches("in-review");
});

test("a gate that fails on the base too is shown once, then heads the pull request", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "gates:\n  old: touch litter; exit 1\n", ".gitignore": "litter\n" },
    config: { team: { maxRounds: 1 } },
  });
  const github = await serveOnGithub(rig);
  const id = rig.addTicket();
  rig.script(id, [turn(), "exit 0"]);
  rig.watch();

  await expect.poll(() => rig.state(id)).toBe("in-review");

  expect(rig.prompts(id).slice(1)).toEqual([expect.stringContaining("without your change too")]);
  expect(github.pullRequests[0].body.split("Ticket:")[0]).toMatch(/unverified: old fails here/);
  expect(readdirSync(`${rig.repository.projectDir}/acme`).filter((name) => !name.startsWith("."))).toEqual([
    "shop",
    `shop-${id.toLowerCase()}`,
  ]);
  expect(await rig.machine.git(rig.repository.clone, "for-each-ref", "refs/crew")).toBe("");
});

test("gates run confined and under a time limit, and the operator's config overrides them", async () => {
  const gates = { test: false, confined: "! ls ../shop/README.md", slow: "! test -f work.txt || sleep 600" };
  const config = { gates: { timeoutMinutes: 0.03, repositories: { "acme/shop": gates } }, team: { maxRounds: 1 } };
  const { rig, id, reaches } = await watched([turn()], { config });
  await reaches("needs-input");
  expect(rig.record(id).checking.rounds[0].gates).toMatchObject([
    { name: "confined", passed: true },
    { name: "slow", passed: false, ending: "it timed out" },
  ]);
});

test("uncommitted work is sent back, but not the files that were copied in", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "copy: [.env]\n" } });
  writeFile(`${rig.repository.clone}/.env`, "SECRET=1");
  const id = rig.addTicket();
  rig.script(id, ["echo a >draft.txt; exit 0", "git add draft.txt; git commit -qm Draft; exit 0"]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(rig.prompts(id)[1]).toMatch(/uncommitted.*\n\?\? draft.txt\n```$/s);
});

test("no change is an outcome on the ticket, not a pull request", async () => {
  const rig = await useRig();
  installClaude(rig.machine);
  const id = rig.addTicket({ labels: ["agent-claude"], description: "In shop. @@say<<It works already.>>" });
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  expect(rig.linear.comments(id)[0].body).toMatch(/without changing anything.*It works already/s);
  expect(await remoteTip(rig, id)).toBe("");
});

test("the tester and the reviewer run side by side, the reviewer cannot write, and a minor finding passes", async () => {
  const meet = (me, other) => `touch PROBE/${me}; until [ -f PROBE/${other} ]; do sleep 0.1; done`;
  const { rig, id, reaches } = await watched(
    [turn()],
    { config: { team: { ...role("tester"), ...role("reviewer", { instructions: "Mind the names." }) } } },
    {
      tester: [`${meet("tester", "reviewer")}; git commit --allow-empty -qm Mine && touch PROBE/wrote; ${NO_FINDINGS}`],
      reviewer: [`${meet("reviewer", "tester")}; touch planted && touch PROBE/wrote; ${finding("minor")}`],
    },
  );
  await reaches("in-review");
  expect([rig.probed("wrote"), rig.prompts(id).length]).toEqual([undefined, 1]);
  expect(rig.prompts(id, "reviewer")).toEqual([expect.stringMatching(/Mind the names.*In acme\/shop.*\+work/s)]);
});

test.each([
  ["prose", "echo All good; exit 0"],
  ["a wrong severity", finding("grave")],
  ["a verdict and a failure", NO_FINDINGS.replace("exit 0", "exit 1")],
])("%s from the reviewer is not a pass", async (_, script) => {
  const { rig, id, reaches } = await watched([turn()], { config: { team: role("reviewer") } }, { reviewer: [script] });
  await reaches("needs-input");
  expect([rig.record(id).reason, await remoteTip(rig, id)]).toEqual([expect.stringContaining("gave no verdict"), ""]);
});

test("a commit made during a review voids it", async () => {
  const { rig, id, reaches } = await watched(
    [turn()],
    { config: { team: role("reviewer") } },
    { reviewer: ["sleep 600", NO_FINDINGS] },
  );
  await expect.poll(() => rig.prompts(id, "reviewer")).toHaveLength(1);
  await rig.machine.git(rig.worktree(id), "commit", "--allow-empty", "-m", "By a person");
  await reaches("in-review");
  expect(rig.record(id).checking.rounds).toMatchObject([
    { outcome: "void" },
    { outcome: "passed", commit: await remoteTip(rig, id) },
  ]);
});

test("the lead asks on the ticket and waits, and its criteria and the designer's spec reach the developer", async () => {
  const { rig, id, reaches } = await watched(
    [turn()],
    { config: { team: { ...role("lead"), ...role("designer") }, orchestrator: { pollIntervalMilliseconds: 300 } } },
    {
      lead: [answer({ question: "Which page?" }), answer({ criteria: ["The cart page has it"] })],
      designer: [answer({ spec: "A blue button" })],
    },
  );
  await expect.poll(() => rig.linear.comments(id)[1]?.body).toContain("Which page?");
  expect(rig.prompts(id)).toEqual([]);

  rig.linear.addComment(id, "@crew The cart page");

  await reaches("in-review");
  expect(rig.prompts(id, "lead")[1]).toContain("A: The cart page");
  expect(rig.prompts(id)).toEqual([expect.stringMatching(/In acme\/shop.*- The cart page has it.*A blue button/s)]);
});

test("crew new files a ticket and starts it with the team that was asked for", async () => {
  const rig = await useRig();
  rig.script("any", [turn()]);
  rig.script("any", [finding("critical")], "reviewer");
  expect((await rig.crew("new", "Do it", "--reviewer", "nobody")).exitCode).toBe(2);
  expect((await rig.crew("new", "Do it", "--dry-run")).stdout).toContain("Would file");

  const result = await rig.crew("new", "Add an export", "--reviewer", "reviewer", "--rounds", "1");

  expect(result.exitCode, result.all).toBe(0);
  await expect.poll(() => rig.stateAfterPass("ENG-1")).toBe("needs-input");
  expect(rig.record("ENG-1")).toMatchObject({
    ticket: { title: "Add an export" },
    reason: expect.stringContaining("after 1 round"),
  });
});

test("crew review prints the reviewer's findings on any branch, and leaves nothing behind", async () => {
  const rig = await useRig({ config: { team: role("reviewer") } });
  const { machine, repository } = rig;
  await machine.run(["sh", "-c", `git checkout -qb mine && ${commit("work.txt", "mine")}`], { cwd: repository.clone });
  rig.script("any", [`grep -q mine work.txt || exit 1; ${finding("major")}`], "reviewer");

  expect(await rig.crew("review", "mine")).toMatchObject({
    exitCode: 1,
    stdout: "One thing.\n[major] work.txt:1: Wrong name",
  });

  expect(await machine.git(repository.clone, "for-each-ref", "--format=%(refname)", "refs/heads", "refs/crew")).toBe(
    "refs/heads/main\nrefs/heads/mine",
  );
  expect((await machine.git(repository.clone, "worktree", "list")).split("\n")).toHaveLength(1);
  expect((await rig.crew("review", "missing")).exitCode).toBe(2);
});

test("gates never pass other files than the commit that would be pushed", async () => {
  const { rig, id, reaches } = await watched([
    `${commit("work.txt", "broken")}; git checkout -q --detach HEAD~1; exit 0`,
    "exit 0",
  ]);
  await reaches("needs-input");
  expect(await remoteTip(rig, id)).toBe("");
});

test("a gate that prints past the limit is stopped, and a diff past the limit is cut with the way to the rest", async () => {
  const gates = { test: "! test -f big.txt || { head -c 270000000 /dev/zero; sleep 600; }" };
  const config = { gates: { repositories: { "acme/shop": gates } }, team: { maxRounds: 1 } };
  const { rig, id, reaches } = await watched([`seq 2000000 >big.txt; ${turn()}`], { config });
  await reaches("needs-input");
  expect(rig.record(id).checking.rounds[0].gates[0].ending).toBe("it printed over 256 MB");
  expect(await rig.crew("diff", id)).toMatchObject({
    exitCode: 1,
    stderr: expect.stringMatching(/over 10 MB.*git diff/),
  });
});

test("a copied file that was ever committed is not pushed", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "copy: [.env]\n" } });
  writeFile(`${rig.repository.clone}/.env`, "SECRET=1");
  const id = rig.addTicket();
  rig.script(id, [`git add -f .env; git commit -qm Add; git rm -q .env; ${turn()}`]);
  await expect.poll(() => rig.stateAfterPass(id)).toBe("needs-input");
  expect([rig.record(id).reason, await remoteTip(rig, id)]).toEqual([
    expect.stringContaining(".env holds the content of .env"),
    "",
  ]);
});

test("a reviewer that is out of quota is waited for, and the developer is not started again", async () => {
  const limited = "echo 'You have hit your usage limit. Try again in 2s.'; exit 1";
  const { rig, id, reaches } = await watched(
    [turn()],
    { config: { team: role("reviewer") } },
    { reviewer: [limited, limited, NO_FINDINGS] },
  );
  await expect.poll(() => rig.record(id)).toMatchObject({ state: "waiting", reason: "reviewer is out of quota" });
  await reaches("in-review");
  expect(rig.prompts(id)).toHaveLength(1);
});
