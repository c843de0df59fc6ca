import { existsSync, lstatSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { dirname, join } from "node:path";
import { describe, expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const jwt = (sub: string) => `header.${Buffer.from(JSON.stringify({ sub })).toString("base64url")}.signature`;
const claudeLogin = (age: number) => ({
  claudeAiOauth: { accessToken: `access-token-${age}`, refreshToken: `refresh-token-${age}`, expiresAt: age },
});
const codexLogin = (age: number, user = "me") => ({
  tokens: { account_id: "a", id_token: jwt(user), access_token: jwt(user), refresh_token: `refresh-token-${age}` },
  last_refresh: new Date(age).toISOString(),
});

describe.each([
  ["claude", ".claude/.credentials.json", "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json", claudeLogin],
  ["codex", ".codex/auth.json", "$CODEX_HOME/auth.json", codexLogin],
])("%s's login", (program, userPath, agentPath, login) => {
  async function setUp() {
    const machine = useMachine();
    // The prompt is the script, with the login as $0.
    machine.program(program, `#!/bin/sh\nfor last; do :; done\nexec sh -c "$last" "${agentPath}"\n`);
    const file = join(machine.home, userPath);
    const real = writeFile(join(machine.home, "dotfiles/login.json"), JSON.stringify(login(1)), 0o600);
    mkdirSync(dirname(file));
    symlinkSync(real, file);
    const [one, two] = await Promise.all(["one", "two"].map((name) => agentRig(machine, program, { name })));
    return {
      machine,
      file,
      one,
      refresh: (content: object) => one.run(`echo '${JSON.stringify(content)}' >"$0"`),
      tend: () => one.agent.tend(one.place),
      users: () => JSON.parse(readFileSync(file, "utf8")),
      agents: async () => JSON.parse((await two.run('cat "$0"')).stdout),
    };
  }

  test("a refresh reaches the user and the other agents, with nothing but its tokens", async () => {
    const { file, refresh, tend, users, agents } = await setUp();
    await refresh({ ...login(2), OPENAI_API_KEY: "planted", mcpOAuth: { planted: true } });
    await tend();
    expect([users(), await agents()]).toEqual([login(2), login(2)]);
    expect(lstatSync(file).isSymbolicLink()).toBe(true);
  });

  test("the user's own refresh reaches the agents, and signing out does too", async () => {
    const { file, one, refresh, tend, agents } = await setUp();
    await refresh(login(2));
    writeFile(file, JSON.stringify(login(3)));
    expect(await agents()).toEqual(login(3));
    rmSync(file);
    await tend();
    expect(existsSync(file)).toBe(false);
    expect((await one.run('cat "$0"')).stdout).toBe("");
  });

  test.each([{}, login(0), login(Date.now() * 2), codexLogin(2, "someone else")])(
    "what is no refresh of it never reaches the user (%#)",
    async (content) => {
      const { file, refresh, tend, agents } = await setUp();
      await refresh(content);
      await tend();
      expect(readFileSync(file, "utf8")).toBe(JSON.stringify(login(1)));
      expect(await agents()).toEqual(login(1));
    },
  );

  test.runIf(program === "claude")(
    "an MCP server's refreshed grant reaches the user, but not a new address",
    async () => {
      const { file, refresh, tend, users } = await setUp();
      const withGrant = (age: number, serverUrl: string) => ({
        ...login(1),
        mcpOAuth: { docs: { serverUrl, ...claudeLogin(age).claudeAiOauth } },
      });
      writeFile(file, JSON.stringify(withGrant(1, "https://docs.example")));
      await refresh(withGrant(2, "https://other.example"));
      await tend();
      expect(users()).toEqual(withGrant(2, "https://docs.example"));
    },
  );

  test("one that is half saved is left for the agent to finish", async () => {
    const { one, tend, users } = await setUp();
    const json = JSON.stringify(login(2));
    await one.run(`printf %s '${json.slice(0, 20)}' >"$0"`);
    await tend();
    await one.run(`printf %s '${json.slice(20)}' >>"$0"`);
    await tend();
    expect(users()).toEqual(login(2));
  });

  test("a link left in its place is replaced, not followed", async () => {
    const { machine, one, agents } = await setUp();
    const other = writeFile(join(machine.home, "notes"), "mine");
    expect((await one.run(`ln -sf ${other} "$(realpath "$0")"`)).exitCode).toBe(0);
    expect(await agents()).toEqual(login(1));
    expect(readFileSync(other, "utf8")).toBe("mine");
  });
});
