import { expect, onTestFailed, test } from "vitest";
import { createRig } from "../support/crew-rig.ts";
import { useMachine } from "../support/use-machine.ts";
import { AGENTS, MODELS, PRESETS, useRealAgents, userConfig } from "./support.ts";

async function setUp(config = {}) {
  const machine = useMachine();
  const model = await useRealAgents(machine);
  const files = { "README.md": "# shop\n", ".mcp.json": JSON.stringify({ mcpServers: { repo: { command: "true" } } }) };
  const rig = await createRig(machine, { files, config: { delivery: "branch", models: MODELS, ...config } });
  const tickets: string[] = [];
  let evidence = "";
  machine.onDispose(async () => {
    for (const ticket of tickets) {
      evidence += `${(await rig.crew("status", ticket)).all}\n${(await rig.crew("logs", ticket)).all}\n`;
    }
  });
  onTestFailed(() => console.log(evidence));
  function addTicket(agent: string, script: string) {
    tickets.push(rig.addTicket({ labels: [`agent-${agent}`], description: `In acme/shop. ${script}` }));
    return tickets[tickets.length - 1];
  }
  const commits = async (ticket: string) =>
    (await machine.git(rig.repository.clone, "log", "--format=%s", `main..${rig.branch(ticket)}`)).split("\n");
  return { machine, model, rig, addTicket, commits };
}

test.each(AGENTS)("%s starts, commits, asks, takes a follow-up, is killed and resumes", async (agent) => {
  const { machine, model, rig, addTicket, commits } = await setUp();
  const before = userConfig(machine);
  const ticket = addTicket(agent, "@@commit<<first.txt>> @@ask");
  const stateAfterPass = () => rig.stateAfterPass(ticket);
  await expect.poll(stateAfterPass).toBe("needs-input");
  expect(rig.record(ticket).question).toBe("Which database should I use?");
  expect(await commits(ticket)).toEqual(["Change first.txt"]);

  const sent = await rig.crew("send", ticket, "!SQLite.\n\n\n\n@@commit<<second.txt>> @@hang");
  expect(sent.exitCode, sent.all).toBe(0);
  await expect.poll(async () => (await stateAfterPass()) === "working" && commits(ticket)).toHaveLength(2);
  expect(model.requests.at(-1)?.messages.filter((message) => message.includes("!SQLite."))).toHaveLength(1);
  await expect.poll(() => model.requests.length).toBe(4);

  await machine.tmux("kill-server");
  await expect.poll(stateAfterPass).toBe("in-review");
  expect(model.requests).toHaveLength(5);
  expect(model.requests[4].messages.join()).toMatch(/first\.txt.*second\.txt/s);
  expect(await commits(ticket)).toEqual(["Change second.txt", "Change first.txt"]);
  expect(rig.record(ticket).usage).toMatchObject([{ role: "developer", input: 400, cacheRead: 160, output: 80 }]);
  expect(rig.record(ticket).usage[0].costUsd > 0).toBe(agent === "claude");
  expect(userConfig(machine)).toEqual(before);
});

test.each(PRESETS)("%s starts, commits, asks, takes follow-ups, is killed, resumes and reviews", async (agent) => {
  const verdict = JSON.stringify({ summary: "Read it.", findings: [] });
  const { machine, model, rig, addTicket, commits } = await setUp({
    team: { reviewer: { agent, instructions: "You are the judge." } },
  });
  const before = userConfig(machine);
  const ticket = addTicket(agent, "Do the first part.");
  model.script.for = (message) =>
    message.includes("You are the judge.")
      ? `@@say<<${verdict}>>`
      : message.includes("first part")
        ? "@@commit<<first.txt>> @@ask"
        : "";
  const lastSaid = () => model.requests.at(-1)?.messages.at(-1);
  const watch = rig.watch();
  await expect.poll(() => rig.state(ticket)).toBe("needs-input");
  expect(rig.record(ticket).question).toBe("Which database should I use?");
  await expect.poll(() => commits(ticket)).toEqual(["Change first.txt"]);
  expect(model.requests[0].body).toContain("the heron");
  await watch.signal("SIGTERM");

  // Gemini CLI takes an Enter after a backslash for a new line, as it does one that comes too soon after a paste.
  const sent = await rig.crew("send", ticket, `!SQLite.${"\n".repeat(12)}@@commit<<second.txt>> @@hang In C:\\`);
  expect(sent.all).toContain("Delivered.");
  await expect.poll(() => model.requests.length).toBe(4);
  expect(model.requests[3].messages.filter((message) => message.includes("!SQLite."))).toHaveLength(1);

  await machine.tmux("kill-server");
  await rig.crew("send", ticket, "@@commit<<third.txt>> @@say<<All three are in.>>");
  rig.watch();
  await expect.poll(() => rig.state(ticket)).toBe("in-review");
  expect(model.requests[4].messages.join()).toMatch(/first part.*second\.txt.*third\.txt/s);
  expect([model.requests.length, lastSaid()]).toEqual([7, expect.stringContaining("You are the judge.")]);
  expect(await commits(ticket)).toEqual(["Change third.txt", "Change second.txt", "Change first.txt"]);
  const { messages, summary, checking } = rig.record(ticket);
  expect(messages.map(({ state }) => state)).toEqual(["delivered", "delivered"]);
  expect([summary, checking.rounds[0].verdicts]).toMatchObject(["All three are in.", [{ summary: "Read it." }]]);
  const used = async () => JSON.parse((await rig.crew("usage", "--by", "role", "--json")).stdout).role;
  await expect.poll(used).toMatchObject([
    { key: "developer", input: 500, cacheRead: 200, output: 100 },
    { key: "reviewer", input: 100, cacheRead: 40, output: 20 },
  ]);
  expect(userConfig(machine)).toEqual(before);
});

test("four agents start at once in folders never trusted before, and none waits at a dialog", async () => {
  const { machine, rig, addTicket, commits } = await setUp({ orchestrator: { maximumInProgress: 4 } });
  const before = userConfig(machine);
  const tickets = [...AGENTS, ...AGENTS].map((agent, index) => addTicket(agent, `@@commit<<${index}.txt>>`));
  const watch = rig.watch();
  await expect.poll(() => tickets.map(rig.state)).toEqual(tickets.map(() => "in-review"));
  expect(await Promise.all(tickets.map(commits))).toEqual(tickets.map((_, index) => [`Change ${index}.txt`]));
  expect(watch.output()).not.toContain("needs-input");
  expect(userConfig(machine)).toEqual(before);
});
