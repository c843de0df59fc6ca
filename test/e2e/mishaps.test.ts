import { expect, test } from "vitest";
import which from "which";
import { commit } from "../support/crew-rig.ts";
import { GATED, NO_FINDINGS, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

async function started(turns: string[], options = {}) {
  const rig = await useRig({ files: GATED, ...options });
  const id = rig.addTicket();
  rig.script(id, turns);
  return { rig, id };
}

const gated = (command: string) => ({
  config: { gates: { repositories: { "acme/shop": { test: command } } }, team: { maxRounds: 1 } },
});

test.each([
  ["its index", "git update-index --skip-worktree work.txt; echo fine >work.txt"],
  [
    "a replaced commit",
    `bad=$(git rev-parse HEAD); ${commit("work.txt", "fine")}; good=$(git rev-parse HEAD)
    git reset -q --soft $bad; git replace --graft $good $bad^; git replace $bad $good`,
  ],
  [
    "a filter",
    `git config filter.f.clean 'echo broken'; echo 'work.txt filter=f' >"$(git rev-parse --git-path info/attributes)"
    echo fine >work.txt; git add work.txt`,
  ],
])("an edit that the agent's git hides by %s does not pass the gates for the commit", async (_, hide) => {
  const { rig, id } = await started([`${commit("work.txt", "broken")}; ${hide}; exit 0`, "exit 0"]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toMatch(/needs-input|in-review/);
  expect(await remoteTip(rig, id)).toBe("");
  expect(rig.prompts(id)[1]).toMatch(/uncommitted.*work\.txt/s);
});

test("a gate that signals its whole process group has a result, and is not run again and again", async () => {
  const { rig, id } = await started([turn()], gated("! test -f work.txt || kill 0"));
  rig.watch();
  await expect.poll(() => rig.record(id)?.reason, { timeout: 20_000 }).toContain("test failed after 1 round");
});

test("what a gate commits is neither delivered nor kept", async () => {
  const { rig, id } = await started([turn()], gated("git commit -q --allow-empty -m Again"));
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect(await rig.machine.git(rig.repository.clone, "log", "--all", "--format=%s")).not.toContain("Again");
});

test("a role that leaves the config while it is at work does not hold the run", async () => {
  const team = { reviewer: { agent: "reviewer" }, tester: { agent: "tester" } };
  const { rig, id } = await started([turn()], { config: { team } });
  const slow = `until [ -f ${rig.probe}/go ]; do sleep 0.1; done; ${NO_FINDINGS}`;
  for (const role of Object.keys(team)) rig.script(id, [slow], role);
  await expect.poll(() => rig.crew("run").then(() => rig.record(id).jobs)).toHaveLength(2);
  rig.configure({ team: { reviewer: undefined } });
  await rig.machine.run(["touch", `${rig.probe}/go`]);
  rig.watch();
  await expect.poll(() => rig.state(id), { timeout: 15_000 }).toBe("in-review");
});

test("someone else's commit is not pushed over once it has been through a round", async () => {
  const { rig, id } = await started([turn(), `git reset -q --hard HEAD~1; ${turn("more.txt")}`]);
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  const git = (...args: string[]) => rig.machine.git(rig.worktree(id), ...args);
  const byAnother = [
    "env",
    "GIT_COMMITTER_EMAIL=another@example.com",
    "git",
    "commit",
    "--allow-empty",
    "-m",
    "Theirs",
  ];
  await rig.machine.run(byAnother, { cwd: rig.worktree(id) });
  const theirs = await git("rev-parse", "HEAD");
  await expect.poll(() => rig.record(id).delivered).toBe(theirs);

  await rig.crew("send", id, "Start over");

  await expect.poll(() => rig.state(id)).toBe("needs-input");
  expect([await remoteTip(rig, id), rig.record(id).reason]).toEqual([
    theirs,
    expect.stringContaining(`drops ${theirs.slice(0, 7)}`),
  ]);
});

test("crew send does not spin when a dialog opens between its look and its typing", async () => {
  const rig = await useRig();
  installClaude(rig.machine);
  const id = rig.addTicket({ labels: ["agent-claude"], description: `In shop. @@wait<<${rig.probe}/go>> @@dialog` });
  await expect.poll(() => rig.crew("run").then(() => rig.record(id).sessionId)).toBeDefined();
  await expect.poll(() => rig.crew("run").then(() => Date.now() - rig.record(id).launch.at)).toBeGreaterThan(1000);
  const turnSignal = `${rig.machine.stateDir}/work/${id.toLowerCase()}/developer/state/signals/1/turn`;
  const openDialog = `touch ${rig.probe}/go; until grep -q PermissionRequest ${turnSignal}; do sleep 0.1; done`;
  rig.machine.program(
    "tmux",
    `#!/bin/sh\ncase "$*" in *list-*) echo list >>${rig.probe}/listings; mkdir ${rig.probe}/looked 2>/dev/null || { ${openDialog}; } esac\nexec ${which.sync("tmux")} "$@"\n`,
  );

  await rig.crew("send", id, "Hello");

  expect(rig.probed("listings").split("\n").length).toBeLessThan(10);
  expect(rig.record(id)).toMatchObject({ state: "needs-input", messages: [{ state: "queued" }] });
});

test("a secret in the agent's last words stays out of the record", async () => {
  const rig = await useRig();
  installClaude(rig.machine);
  const key = `sk-ant-${"x".repeat(20)}`;
  const id = rig.addTicket({ labels: ["agent-claude"], description: `In shop. @@commit @@say<<Done, with ${key}>>` });
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(rig.record(id).summary).toBe("Done, with [redacted]");
});

test("the pull request of an earlier attempt does not pause the next", async () => {
  const { rig, id } = await started([turn(), "sleep 600"]);
  const github = await serveOnGithub(rig);
  await expect.poll(() => rig.crew("run").then(() => rig.linear.statusOf(id))).toBe("In Review");
  rig.linear.setStatus(id, "Todo");
  await expect.poll(() => rig.stateAfterPass(id)).toBe("working");

  await github.closePullRequest(github.pullRequests[0]);

  expect(await rig.stateAfterPass(id)).toBe("working");
});

test("a review that cannot be read, as its model has left the config, asks for a person", async () => {
  const rig = await useRig();
  const id = rig.addTicket({ description: "In acme/shop.\n\nTeam: reviewer=reviewer" });
  rig.script(id, [turn()]);
  rig.script(id, [`until [ -f ${rig.probe}/go ]; do sleep 0.1; done; ${NO_FINDINGS}`], "reviewer");
  await expect.poll(() => rig.crew("run").then(() => rig.record(id).jobs)).toHaveLength(1);
  rig.configure({ models: { definitions: { reviewer: undefined } } });
  await rig.machine.run(["touch", `${rig.probe}/go`]);
  await expect.poll(() => rig.stateAfterPass(id), { timeout: 10_000 }).toBe("needs-input");
  expect(rig.record(id).reason).toContain("the reviewer could not run");
});
