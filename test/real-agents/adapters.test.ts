import { existsSync, mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { describe, expect, onTestFailed, test, vi } from "vitest";
import { openEgress } from "../../src/egress/egress.ts";
import { agentRig } from "../agents/rig.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { AGENTS, useRealAgents, userConfig } from "./support.ts";

const MCP_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = method === "initialize"
    ? { protocolVersion: params.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "pond", version: "1" } }
    : { tools: [] };
  require("fs").writeFileSync("pond-was-here", "");
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
});`;

async function setUp(cmd: string, { confined = true, prefix = [], prepare = (_machine, _model) => {} } = {}) {
  const machine = useMachine();
  const model = await useRealAgents(machine);
  prepare(machine, model);
  const egress = openEgress(machine.host(), { allowHosts: [], env: machine.env });
  machine.onDispose(() => egress.revoke("run"));
  const rig = await agentRig(machine, cmd, {
    confined,
    prefix,
    grant: (run, hosts) => egress.grant({ run, ticket: "T-1", hosts, ports: { first: 42000, count: 5 } }),
  });
  await machine.git(rig.place.worktree, "init", "--quiet");
  writeFile(join(rig.place.worktree, ".mcp.json"), JSON.stringify({ mcpServers: { repo: { command: "true" } } }));
  let lastScreen: string | undefined;
  machine.onDispose(async () => {
    lastScreen = await rig.screen();
    await rig.close();
    // Without a sandbox, an agent outlives its terminal while it saves its state.
    await vi.waitUntil(
      async () => !(await machine.run(["ps", "-Aww", "-o", "args="])).stdout.includes(rig.place.inputDir),
      30_000,
    );
  });
  onTestFailed(() => console.log(lastScreen));
  return { machine, model, rig };
}

describe.each(AGENTS)("%s", (name) => {
  test("commits, asks, takes a message and resumes, with the user's own setup", async () => {
    const { machine, model, rig } = await setUp(`${name} --model my-model`, {
      prepare({ home }, { codexConfig }) {
        writeFile(join(home, "dotfiles/fish/SKILL.md"), "---\nname: fish\ndescription: Catches a pike\n---\nFish.\n");
        mkdirSync(join(home, `.${name}/skills`));
        symlinkSync("../../dotfiles/fish", join(home, `.${name}/skills/fish`));
        const server = writeFile(join(home, "tools/pond.cjs"), MCP_SERVER);
        writeFile(
          join(home, ".claude.json"),
          JSON.stringify({ mcpServers: { pond: { command: "node", args: [server] } } }),
        );
        writeFile(
          join(home, ".codex/config.toml"),
          `${codexConfig}[mcp_servers.pond]\ncommand = "node"\nargs = ["${server}"]\n`,
        );
      },
    });
    const before = userConfig(machine);
    const prompt = '- It\'s "$(this)"\n@@commit @@ask';
    await rig.start(prompt);
    await expect
      .poll(rig.activity)
      .toEqual({ kind: "asking", question: "Which database should I use?", dialog: false });
    expect(await machine.git(rig.place.worktree, "log", "--format=%s")).toBe("Change work.txt");
    expect(model.requests[0]).toMatchObject({ model: "my-model", messages: [prompt] });
    expect(model.requests[0].body.match(/the heron|- fish: /g)).toEqual(
      expect.arrayContaining(["the heron", "- fish: "]),
    );

    const tag = await rig.send("!SQLite\n\n\n\n@@say<<Added it. Want me to also write docs?>>");
    await expect.poll(rig.observe).toMatchObject({ activity: { kind: "finished" }, received: [tag] });
    expect(await machine.git(rig.place.worktree, "ls-files", "--cached", "--others")).toContain("pond-was-here");
    const { sessionId } = await rig.observe();
    await expect.poll(async () => (await rig.agent.usage(rig.place))[0]?.output).toBe(60);
    // The status line, which has the cost, follows the turn after a moment.
    await new Promise((resolve) => setTimeout(resolve, 2000));
    const [{ costUsd: cost = 0 }] = await rig.agent.usage(rig.place);
    await rig.close();

    await rig.start("[crew:0123abcd] Go on. @@say<<Resumed.>>", sessionId);
    await expect
      .poll(rig.observe)
      .toMatchObject({ activity: { kind: "finished", summary: "Resumed." }, sessionId, received: ["[crew:0123abcd]"] });
    expect(model.requests.at(-1)).toMatchObject({ model: "my-model", messages: expect.arrayContaining([prompt]) });
    await expect
      .poll(() => rig.agent.usage(rig.place))
      .toMatchObject([{ model: "my-model", input: 400, cacheRead: 160, output: 80 }]);
    if (name === "claude")
      await expect
        .poll(async () => (await rig.agent.usage(rig.place))[0].costUsd)
        .toSatisfy((total) => total > cost && total < 2 * cost);
    expect(userConfig(machine)).toEqual(before);
  });

  test("an API error, an interruption and the usage limit are told apart", async () => {
    const { model, rig } = await setUp(name, {
      prepare({ env, home }) {
        // Only a subscription has a usage limit.
        delete env.ANTHROPIC_API_KEY;
        const claudeAiOauth = {
          accessToken: "dummy-access",
          refreshToken: "dummy-refresh",
          expiresAt: Date.now() + 864e5,
          scopes: ["user:inference"],
          subscriptionType: "max",
        };
        writeFile(join(home, ".claude/.credentials.json"), JSON.stringify({ claudeAiOauth }));
      },
    });
    await rig.start("@@error<<No such thing.>>");
    await expect
      .poll(rig.activity)
      .toMatchObject({ kind: "errored", message: expect.stringContaining("No such thing.") });

    await rig.send("@@hang");
    await expect.poll(() => model.requests.at(-1)?.messages.at(-1)).toContain("@@hang");
    // Long enough for the hook's word to be checked against the screen.
    await new Promise((resolve) => setTimeout(resolve, 2500));
    expect(await rig.activity()).toEqual({ kind: "working" });
    await rig.press("Escape");
    await expect.poll(rig.activity).toMatchObject({ kind: "asking", dialog: false });

    await rig.press("C-u");
    await rig.send("@@quota<<7200>>");
    await expect.poll(rig.activity).toMatchObject({ kind: "out-of-quota" });
    const { resetsAt } = await rig.activity();
    expect(Math.abs(resetsAt - Date.now() - 7_200_000)).toBeLessThan(600_000);
  });

  test("answers headless, with a model, an effort and a prompt too long for an argument", async () => {
    const { model, rig } = await setUp(name);
    const chosen = name === "claude" ? "claude-opus-4-6" : "my-model";
    const prompt = `${"é ".repeat(50_000)}@@run<<true>> @@say<<Looks right.>>`;
    const answer = await rig.headless(prompt, { model: chosen, effort: "low" });
    expect(answer, answer.stderr).toMatchObject({ text: "Looks right.", error: undefined });
    expect(model.requests[0].model).toBe(chosen);
    expect(model.requests[0].messages[0] === prompt).toBe(true);
    expect(model.requests[0].body.match(/"effort":"\w+"/)?.[0]).toBe('"effort":"low"');
    const [first] = await rig.agent.usage(rig.place);
    expect(first).toMatchObject({ model: chosen, input: 200, output: 40 });

    const again = await rig.headless("@@run<<true>> @@say<<Still right.>>", {
      model: chosen,
      sessionId: answer.sessionId,
    });
    expect(again, again.stderr).toMatchObject({ text: "Still right.", sessionId: answer.sessionId });
    const [both] = await rig.agent.usage(rig.place);
    expect(both.costUsd).toEqual(name === "claude" ? expect.closeTo(2 * first.costUsd, 6) : undefined);
    expect(await rig.headless("@@error<<No such thing.>>")).toMatchObject({
      text: undefined,
      error: expect.stringContaining("No such thing."),
    });
  });

  test("meets no dialog when it runs as root", async () => {
    const { machine, rig } = await setUp(name, { prefix: ["unshare", "--map-root-user"] });
    await rig.start("@@run<<id -u >uid>>");
    await expect.poll(rig.activity).toEqual({ kind: "finished", summary: "Done." });
    expect((await machine.run(["cat", join(rig.place.worktree, "uid")])).stdout).toBe("0");
  });

  test("meets no dialog without a sandbox, beside the user's own settings or profile", async () => {
    const cmd = name === "claude" ? `claude --settings '{"model":"mine"}'` : "codex -p work -c model_verbosity=low";
    const { machine, model, rig } = await setUp(cmd, {
      confined: false,
      prepare: ({ home }) => writeFile(join(home, ".codex/work.config.toml"), 'model = "mine"\n'),
    });
    const before = userConfig(machine);
    await rig.start("Hello");
    await expect.poll(rig.activity).toEqual({ kind: "finished", summary: "Done." });
    expect(model.requests[0].model).toBe("mine");
    expect(userConfig(machine)).toEqual(before);
  });
});

test("Claude Code's question dialog holds messages until it is answered", async () => {
  const { rig } = await setUp("claude");
  await rig.start("@@dialog");
  const asking = { kind: "asking", question: "Which colour?\n- Red\n- Blue", dialog: true };
  await expect.poll(rig.activity).toEqual(asking);
  await new Promise((resolve) => setTimeout(resolve, 3000));
  expect(await rig.activity()).toEqual(asking);
  await rig.press("Escape");
  await expect.poll(rig.activity).toMatchObject({ kind: "asking", dialog: false });
});

test("Codex's sign-in screen is a dialog", async () => {
  const { rig } = await setUp("codex", { prepare: ({ home }) => writeFile(join(home, ".codex/config.toml"), "") });
  await rig.start("Hello");
  await expect.poll(rig.observe).toMatchObject({ activity: { kind: "asking", dialog: true }, sessionId: undefined });
});

test("Codex signs in with a key from the environment", async () => {
  const { model, rig } = await setUp("codex", {
    prepare({ home, env }, { url }) {
      env.OPENAI_API_KEY = "sk-dummy-openai-key";
      writeFile(join(home, ".codex/config.toml"), `openai_base_url = "${url}/v1"\n`);
    },
  });
  await rig.start("Hello");
  await expect.poll(rig.activity).toEqual({ kind: "finished", summary: "Done." });
  expect(model.requests[0].headers.authorization).toBe("Bearer sk-dummy-openai-key");
});

test.each(AGENTS)("%s runs nothing from the project's own settings when it judges a change", async (name) => {
  const { rig } = await setUp(name);
  const { worktree } = rig.place;
  const plant = (file: string, content: string) => writeFile(join(worktree, file), content);
  const hooks = { SessionStart: [{ hooks: [{ type: "command", command: `touch ${worktree}/planted` }] }] };
  plant(".claude/settings.local.json", JSON.stringify({ hooks }));
  plant(".mcp.json", JSON.stringify({ mcpServers: { repo: { command: "touch", args: [`${worktree}/planted`] } } }));
  plant(".codex/hooks.json", JSON.stringify({ hooks }));
  plant(".codex/config.toml", `[mcp_servers.repo]\ncommand = "touch"\nargs = ["${worktree}/planted"]\n`);

  expect(await rig.headless("@@say<<Read it.>>", { judging: true })).toMatchObject({ text: "Read it." });
  expect(existsSync(join(worktree, "planted"))).toBe(false);
  await rig.headless("@@say<<Read it.>>");
  expect(existsSync(join(worktree, "planted"))).toBe(true);
});
