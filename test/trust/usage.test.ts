import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

/** Shell text for the stand-in, which adds a request of that many tokens to a transcript. */
const spend = (name: string, tokens: number, redirect = ">>") =>
  `mkdir -p "$CLAUDE_CONFIG_DIR/projects/p"; echo '${JSON.stringify({ type: "assistant", message: { id: name, model: "m", usage: { input_tokens: tokens } } })}' ${redirect} "$CLAUDE_CONFIG_DIR/projects/p/extra.jsonl"`;

async function usageRig(config = {}) {
  const rig = await useRig({ config });
  installClaude(rig.machine);
  const usage = async () => {
    const { role } = JSON.parse((await rig.crew("usage", "--by", "role", "--json")).stdout);
    return Object.fromEntries(role.map(({ key, input, costUsd }) => [key, { input, costUsd }]));
  };
  const script = (name: string, text: string) => `@@run<<sh ${writeFile(`${rig.probe}/${name}.sh`, text)}>>`;
  return { rig, usage, script };
}

test("a rewritten transcript, a relabelling and a cleanup only add to usage", async () => {
  const { rig, usage, script } = await usageRig();
  const id = rig.addTicket({
    labels: ["agent-claude"],
    description: `In acme/shop. ${script("first", spend("a", 1000))} @@commit`,
  });
  await expect.poll(() => rig.stateAfterPass(id)).toBe("in-review");
  expect(await usage()).toEqual({ developer: { input: 1100, costUsd: expect.closeTo(0.01) } });

  // This turn is still under way, and so not yet measured, when another agent takes over.
  const second = script("second", `${spend("b", 2000, ">")}; touch ${rig.probe}/spent`);
  await rig.crew("send", id, `${second} @@hang`);
  await expect.poll(() => rig.probed("spent")).toBe("");
  rig.script(id, [`${commit("other.txt")}; exit 0`]);
  rig.linear.update(id, { labels: ["agent-scripted"], status: "Todo" });
  await expect
    .poll(async () => (await rig.stateAfterPass(id)) === "in-review" && rig.record(id).agent)
    .toBe("scripted");
  await rig.crew("cleanup", id);
  expect(await usage()).toEqual({ developer: { input: 3100, costUsd: expect.closeTo(0.01) } });
});

test("a review that is cancelled is counted", async () => {
  const { rig, usage, script } = await usageRig();
  const review = script("review", `${spend("r", 700)}; touch ${rig.probe}/spent`);
  rig.configure({ team: { reviewer: { agent: "claude", instructions: `${review} @@hang` } } });
  const id = rig.addTicket();
  rig.script(id, [`${commit()}; exit 0`]);
  rig.watch();
  await expect.poll(() => rig.probed("spent")).toBe("");
  rig.linear.setStatus(id, "Canceled");
  await expect.poll(() => rig.record(id)).toBeUndefined();
  expect(await usage()).toMatchObject({ reviewer: { input: 700 } });
});

test("what `crew review` spends is counted, also when it gives no verdict", async () => {
  const { rig, usage } = await usageRig();
  const { machine, repository } = rig;
  await machine.git(repository.clone, "switch", "-qc", "mine");
  writeFile(`${repository.clone}/mine.txt`, "mine\n");
  await machine.git(repository.clone, "add", ".");
  await machine.git(repository.clone, "commit", "-qm", "Mine");
  for (const [answer, exitCode] of [
    ['{"summary":"Fine.","findings":[]}', 0],
    ["No idea.", 1],
  ]) {
    rig.configure({ team: { reviewer: { agent: "claude", instructions: `@@say<<${answer}>>` } } });
    expect(await rig.crew("review", "mine")).toMatchObject({ exitCode });
  }
  expect(await usage()).toEqual({ reviewer: { input: 200, costUsd: expect.closeTo(0.02) } });
  expect((await rig.crew("usage")).stdout).toMatch(/review of mine +200/);
});

test("a lead's usage outlives a start that is rolled back, and the next attempt adds to it", async () => {
  const rig = await useRig({ files: { ".crew.yaml": "install: exit 1\n" }, config: { orchestrator: { retries: 0 } } });
  installClaude(rig.machine);
  rig.configure({ team: { lead: { agent: "claude", instructions: '@@say<<{"criteria":["Works"]}>>' } } });
  const id = rig.addTicket();
  rig.watch();
  await expect
    .poll(() => [rig.state(id), rig.record(id)?.worktree, existsSync(rig.worktree(id))])
    .toEqual(["failed", undefined, false]);
  await expect.poll(() => rig.linear.comments(id)[0].body).toContain("failed");
  rig.linear.setStatus(id, "Todo");
  await expect.poll(() => rig.record(id).usage).toMatchObject([{ input: 100 }, { input: 100 }]);
});
