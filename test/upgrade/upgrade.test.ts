// Run by `npm run test:upgrade`, which builds the released crew.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { commit } from "../support/crew-rig.ts";
import { NO_FINDINGS, remoteTip, serveOnGithub, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { claudeConversations, installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";

test("runs that the released crew left in every state go on, with no agent restarted and no claim repeated", async () => {
  const config = { orchestrator: { maximumInProgress: 20, retries: 0 } };
  const rig = await useRig({ config });
  const { machine, linear, probe } = rig;
  const waitFor = (name: string) => `until [ -e ${probe}/${name} ]; do sleep 0.1; done`;
  const gate = `echo >>${probe}/$CREW_TICKET.gates; [ ! -e slow.txt ] || ${waitFor("upgraded")}`;
  await rig.repository.push({ ".crew.yaml": `gates:\n  test: ${JSON.stringify(gate)}\n`, ".gitignore": ".env\n" });
  installClaude(machine);
  const github = await serveOnGithub(rig);
  const released = (...args: string[]) => machine.run([process.execPath, process.env.RELEASED_CREW, ...args]);
  const ticket = (turns: string[], fields = {}) => {
    const id = rig.addTicket(fields);
    rig.script(id, turns);
    return id;
  };
  const working = ticket([`${commit("first.txt")}; ${waitFor("upgraded")}; ${turn("second.txt")}`]);
  const gating = ticket([turn("slow.txt")]);
  const reviewing = ticket([turn("reviewed.txt")], { description: "In acme/shop.\n\nTeam: reviewer=reviewer" });
  rig.script(reviewing, [`${waitFor("upgraded")}; ${NO_FINDINGS}`], "reviewer");
  const delivered = ticket([turn()]);
  const failed = ticket(["exit 3", turn("mended.txt")]);
  const paused = ticket([commit("paused.txt"), "exit 0"]);
  const finished = ticket([`echo unsaved >new.txt; echo kept >.env; touch ${probe}/edited`]);
  const asking = ticket([], { description: "In acme/shop. @@ask<<Which database?>>", labels: ["agent-claude"] });
  const active = [working, gating, reviewing, delivered, failed, paused, asking];
  const states = () => active.map(rig.state);

  const before = ["working", "verifying", "verifying", "in-review", "failed", "working", "needs-input"];
  await expect.poll(() => released("run").then(states), { timeout: 90_000 }).toEqual(before);
  await expect.poll(() => released("run").then(() => rig.prompts(reviewing, "reviewer"))).toHaveLength(1);
  await expect.poll(() => [rig.probed("edited"), rig.probed(`${gating}.gates`)]).toEqual(["", ""]);
  await released("pause", paused);
  await released("cleanup", finished);
  const held = rig.addTicket({ description: "In no repository." });
  await released("run");
  const json = async (crew, ...args: string[]) => JSON.parse((await crew(...args, "--json")).stdout);
  const [shown, rescues, history] = [
    await json(released, "status"),
    await json(released, "rescue", "list"),
    await json(released, "status", finished),
  ];
  const panes = async () => (await machine.tmux("list-panes", "-a", "-F", "#{window_name} #{pane_pid}")).stdout;
  const [panesBefore, comments] = [await panes(), active.map((id) => linear.comments(id).map((each) => each.id))];
  const journal = readFileSync(`${machine.stateDir}/journal/000000000001.jsonl`, "utf8");
  expect(active.map((id) => rig.record(id).format)).toEqual(active.map(() => 1));

  const unworded = ({ reason, lastActivityAt, deniedHosts, ...run }) => run;
  expect((await rig.status()).runs).toMatchObject(shown.runs.map(unworded));
  expect((await rig.status()).queue).toMatchObject([{ ...shown.queue[0], ticket: held }]);
  expect(await rig.status(finished)).toMatchObject(history);
  expect(await json(rig.crew, "rescue", "list")).toMatchObject(rescues);
  await rig.crew("run");
  expect([states(), await panes()]).toEqual([before.with(5, "paused"), panesBefore]);

  rig.watch();
  writeFile(`${probe}/upgraded`, "");
  await rig.crew("resume", failed);
  await rig.crew("resume", paused);
  await rig.crew("send", asking, "Postgres @@commit");
  await expect.poll(states, { timeout: 90_000 }).toEqual(active.map(() => "in-review"));

  expect(active.map((id) => rig.prompts(id).length)).toEqual([1, 1, 1, 1, 2, 2, 0]);
  expect([claudeConversations(machine.stateDir).length, rig.prompts(reviewing, "reviewer").length]).toEqual([1, 1]);
  // The gate that was under way in the agent's worktree runs once more, in a clean checkout.
  expect(readFileSync(`${probe}/${gating}.gates`, "utf8")).toBe("\n\n");
  // The question that was open is asked in a comment of its own.
  comments[active.indexOf(asking)].push(expect.any(String));
  expect(active.map((id) => linear.comments(id).map((each) => each.id))).toEqual(comments);
  expect(active.map((id) => rig.record(id).attempt)).toEqual(active.map(() => 1));
  expect(github.pullRequests).toHaveLength(active.length);
  for (const id of active) expect(await remoteTip(rig, id)).toBe(rig.record(id).head);
  expect(readFileSync(`${machine.stateDir}/journal/000000000001.jsonl`, "utf8").startsWith(journal)).toBe(true);
  expect((await rig.crew("journal", "verify")).exitCode).toBe(0);
  expect((await rig.crew("rescue", "restore", finished)).exitCode).toBe(0);
  expect(readFileSync(history.removal.keptFiles[0], "utf8")).toBe("kept\n");

  await github.merge(github.pullRequests.find(({ number }) => number === rig.record(delivered).pullRequest.number));
  await expect.poll(async () => (await rig.status(delivered)).state).toBe("done");
}, 300_000);
