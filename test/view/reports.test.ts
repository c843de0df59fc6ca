import { readdirSync, utimesSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { serveOnGithub } from "../support/delivery-rig.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";
import { openTerminal } from "./person.ts";

test("the morning after: what shipped, what needs a person, why runs stopped and what it cost", async () => {
  const orchestrator = { maximumInProgress: 9, retries: 0, pollIntervalMilliseconds: 300 };
  const rig = await useRig({ config: { orchestrator } });
  const github = await serveOnGithub(rig);
  installClaude(rig.machine);
  expect((await rig.crew("inbox")).stdout).toContain("Nothing needs you.");
  const claude = (directives: string) =>
    rig.addTicket({ labels: ["agent-claude"], description: `In acme/shop. ${directives}` });
  const [asking, dialog] = [claude("@@ask<<Which \x1b[31mdatabase?>>"), claude("@@dialog")];
  const [merged, open, failed, empty, cancelled, paused] = Array.from({ length: 6 }, () => rig.addTicket());
  const held = rig.addTicket({ description: "Nowhere." });
  rig.script(merged, [`${commit("one.txt")}; exit`]);
  rig.script(open, [`${commit("two.txt")}; exit`]);
  rig.script(failed, ["exit 3"]);
  rig.script(empty, ["exit"]);
  const watch = rig.watch();
  const states = () => [asking, dialog, empty, merged, open, failed, cancelled, paused].map(rig.state).join(" ");
  await expect.poll(states).toBe("needs-input needs-input needs-input in-review in-review failed working working");
  const pullRequest = (id: string) => github.pullRequests.find(({ headRefName }) => headRefName === rig.branch(id));
  await github.merge(pullRequest(merged));
  rig.linear.update(cancelled, { status: "Canceled" });
  await rig.crew("pause", paused);
  await expect.poll(() => [rig.record(merged), rig.record(cancelled)]).toEqual([undefined, undefined]);
  await watch.signal("SIGTERM");
  writeFileSync(rig.recordPath("OLD-1"), "{");

  const { items } = JSON.parse((await rig.crew("inbox", "--json")).stdout);
  expect(items.map(({ kind, ticket, commands }) => `${kind} ${ticket}: ${commands.at(-1)}`).sort()).toEqual([
    "damaged OLD-1: crew cleanup old-1",
    `failed ${failed}: crew resume ${failed}`,
    `held ${held}: undefined`,
    `paused ${paused}: crew cleanup ${paused}`,
    `question ${asking}: crew send ${asking} <answer>`,
    `question ${dialog}: crew attach ${dialog}`,
    `review ${open}: gh pr view --web ${pullRequest(open).url}`,
    `stopped ${empty}: crew cleanup ${empty}`,
  ]);

  const summary = async (since: string) => JSON.parse((await rig.crew("status", "--since", since, "--json")).stdout);
  const night = await summary("12h");
  expect(night.readyForReview).toMatchObject([{ ticket: open, merged: false, pullRequest: pullRequest(open).url }]);
  expect(night.shipped).toMatchObject([{ ticket: merged, merged: true, pullRequest: pullRequest(merged).url }]);
  expect(night.stopped).toMatchObject([{ ticket: cancelled, reason: expect.stringContaining("Canceled") }]);
  expect(night.spent).toMatchObject({ runs: 8, costUsd: 0.01 });
  const { stdout } = await rig.crew("status", "--since", "12h");
  expect(stdout).toContain("1 shipped, 1 ready for review, 7 need you, 1 stopped");
  expect(stdout).not.toContain("\x1b");

  // What still waits is listed however old it is; a record that was put away before the time is not even read.
  expect(await summary("0s")).toMatchObject({ shipped: [], stopped: [], needsYou: { length: 8 } });
  const history = join(rig.machine.stateDir, "history", merged.toLowerCase());
  utimesSync(join(history, readdirSync(history)[0]), 1, 1);
  expect(await summary("12h")).toMatchObject({ shipped: [], readyForReview: [{ ticket: open }] });
});

test("a long queue is summed up, held tickets stay in sight, and reasons are wrapped whole", async () => {
  const rig = await useRig();
  await rig.crew("pause");
  for (let count = 0; count < 30; count++) rig.addTicket();
  const held = rig.addTicket({ description: "Nowhere." });
  expect((await rig.crew("run")).stdout).toContain("and 21 more");
  expect((await rig.crew("status", "--all")).stdout.match(/ queued /g)).toHaveLength(30);

  const person = await openTerminal(rig, { height: 40 });
  await person.enter("crew status");
  const { reason } = (await rig.status()).queue.find(({ ticket }) => ticket === held);
  expect((await person.sees("No crew is watching")).replace(/\s+/g, " ")).toContain(`${held} held ${reason}`);

  expect(await rig.crew("status", "--since", "yesterday")).toMatchObject({ exitCode: 2 });
  expect(await rig.crew("status", held, "--since", "1h")).toMatchObject({ exitCode: 2 });
});
