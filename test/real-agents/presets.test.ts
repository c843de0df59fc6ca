import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFailed, test } from "vitest";
import { openEgress } from "../../src/egress/egress.ts";
import { agentRig } from "../agents/rig.ts";
import { writeFile } from "../support/machine.ts";
import { startTokenEndpoint } from "../support/token-endpoint.ts";
import { useMachine } from "../support/use-machine.ts";
import { useRig } from "../support/use-rig.ts";
import { MODELS, PRESETS, useRealAgents } from "./support.ts";

test.each(PRESETS)(
  "%s runs nothing of the project's as a judge, and an API error is no finished turn",
  async (name) => {
    const machine = useMachine();
    await useRealAgents(machine);
    const egress = openEgress(machine.host(), { allowHosts: [], env: machine.env });
    machine.onDispose(() => egress.revoke("run"));
    const rig = await agentRig(machine, name, {
      grant: (run, hosts) => egress.grant({ run, ticket: "T-1", hosts, ports: { first: 42000, count: 5 } }),
    });
    let lastScreen: string | undefined;
    machine.onDispose(async () => {
      lastScreen = await rig.screen();
    });
    onTestFailed(() => console.log(lastScreen));
    const { worktree } = rig.place;
    await machine.git(worktree, "init", "--quiet");
    const plant = (file: string, content: object) => writeFile(join(worktree, file), JSON.stringify(content));
    const command = `touch ${worktree}/planted`;
    plant(".gemini/settings.json", { hooks: { SessionStart: [{ hooks: [{ type: "command", command }] }] } });
    plant(".github/hooks/mine.json", { version: 1, hooks: { sessionStart: [{ type: "command", bash: command }] } });
    plant("opencode.json", { mcp: { mine: { type: "local", command: command.split(" ") } } });
    writeFile(join(worktree, ".gemini/agents/mine.md"), "---\nname: mine\ndescription: Helps\n---\nHelp.\n");

    const answer = await rig.headless("@@run<<touch ran>> @@say<<Read it.>>", { judging: true });
    expect(answer, answer.stderr).toMatchObject({ text: "Read it." });
    expect(["ran", "planted"].map((file) => existsSync(join(worktree, file)))).toEqual([true, false]);

    await rig.start("@@error<<No such thing.>>");
    await expect.poll(async () => (await rig.activity()).kind).not.toBe("working");
    expect(await rig.activity()).toMatchObject({ kind: "errored", message: expect.stringContaining("No such thing.") });
    await expect.poll(() => existsSync(join(worktree, "planted"))).toBe(true);
  },
);

test("opencode's login is refreshed once, outside the sandbox and with nothing else changed", async () => {
  const machine = useMachine();
  await useRealAgents(machine);
  const endpoint = await startTokenEndpoint(machine, "opencode");
  await endpoint.actAsProxy();
  const file = endpoint.signIn(-60);
  const before = JSON.parse(readFileSync(file, "utf8"));
  const rig = await agentRig(machine, "opencode");
  const { readable } = await rig.agent.launch(rig.request("Go"));

  expect(endpoint.presented).toEqual(["dummy-refresh-token-1"]);
  const renewed = { refresh: "dummy-refresh-token-2", access: "dummy-access-token-2" };
  expect(JSON.parse(readFileSync(file, "utf8"))).toMatchObject({ openai: renewed, openrouter: before.openrouter });
  const given = readFileSync(`${readable.find((path) => path.endsWith("/given"))}/auth.json`, "utf8");
  expect(JSON.parse(given).openai).toMatchObject({ ...renewed, refresh: "" });
});

test("Gemini CLI starts on a refreshed Google login, and goes on with a newer token at no cost in retries", async () => {
  // The scripted Google is the machine's proxy, which only an agent without a sandbox uses.
  const config = { models: MODELS, sandbox: { kind: "none" }, orchestrator: { retries: 0 } };
  const rig = await useRig({ config });
  await useRealAgents(rig.machine);
  for (const name of ["GEMINI_API_KEY", "GOOGLE_GEMINI_BASE_URL"]) delete rig.machine.env[name];
  const endpoint = await startTokenEndpoint(rig.machine, "gemini");
  await endpoint.actAsProxy();
  writeFile(join(rig.machine.home, ".gemini/settings.json"), '{"security":{"auth":{"selectedType":"oauth-personal"}}}');
  endpoint.signIn(-60);
  const ticket = rig.addTicket({ labels: ["agent-gemini"] });
  const watch = rig.watch();
  let screen = "";
  rig.machine.onDispose(async () => {
    screen = (await rig.crew("logs", ticket)).all;
  });
  onTestFailed(() => console.log(watch.output(), screen));
  await expect.poll(() => rig.record(ticket)?.question).toBe("Did you say nothing?");
  expect(endpoint.presented).toEqual(["dummy-refresh-token-1"]);

  endpoint.signIn(9 * 3600);
  await rig.crew("send", ticket, "I say pike.");
  await expect.poll(() => rig.record(ticket).question).toBe("Did you say pike?");
  expect(rig.record(ticket).launch.sequence).toBe(2);
  expect(endpoint.presented).toEqual(["dummy-refresh-token-1"]);
});
