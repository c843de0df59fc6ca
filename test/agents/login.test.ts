import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { describe, expect, test, vi } from "vitest";
import { digest, RENEWING_FIELDS, withoutRenewal } from "../../src/adapters/agents/common/shared-login.ts";
import { openAgent } from "../../src/adapters/agents/registry.ts";
import { writeFile } from "../support/machine.ts";
import { LOGIN_FILES, startTokenEndpoint, type Vendor } from "../support/token-endpoint.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const HOUR = 3600;
const SLOW = { timeout: 30_000 };

describe.each<[Vendor, string, string]>([
  ["claude", "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json", ""],
  ["codex", "$CODEX_HOME/auth.json", '["account","me","me"]'],
])("%s's login", (vendor, agentPath, account) => {
  async function setUp(seconds: number) {
    const machine = useMachine();
    const endpoint = await startTokenEndpoint(machine, vendor);
    const file = endpoint.signIn(seconds);
    // Asked to refresh, it puts `next` in place. Otherwise the prompt is the script, with the login as $0.
    machine.program(
      vendor,
      `#!/bin/sh
case $1 in --version) exit ;; auth | mcp | debug | app-server)
  echo "$*" >>~/calls; sleep 0.3; next=~/next/${LOGIN_FILES[vendor]}
  if [ -s $next ]; then cat $next >${file}; else echo "no route to the server" >&2; fi; exit
esac
for last; do :; done
exec sh -c "$last" "${agentPath}"\n`,
    );
    const [one, two] = await Promise.all(["one", "two"].map((name) => agentRig(machine, vendor, { name })));
    const calls = () => (existsSync(`${machine.home}/calls`) ? readFileSync(`${machine.home}/calls`, "utf8") : "");
    return {
      machine,
      endpoint,
      file,
      one,
      two,
      calls,
      allowRefresh: () => endpoint.signIn(8 * HOUR, join(machine.home, "next")),
      /** What a running agent would read now. */
      async given() {
        const { readable } = await one.agent.launch(one.request("Go"));
        const path = join(readable.find((each) => each.endsWith("/given")) ?? "", file.split("/").at(-1) ?? "");
        return () => (existsSync(path) ? readFileSync(path, "utf8") : undefined);
      },
    };
  }

  test("agents read the access token, never the refresh token, and what they write reaches nobody", async () => {
    const { endpoint, file, one, two, calls } = await setUp(HOUR);
    const before = readFileSync(file, "utf8");
    const planted = before.replaceAll("token-1", "token-9").replace(/(?<="expiresAt": )\d+/, `${Date.now() + 864e5}`);
    await one.run(`echo '${planted}' >"$0"; rm -f "$0"; echo '${planted}' >"$0"`);
    await one.agent.tend(one.place);
    expect(readFileSync(file, "utf8")).toBe(before);
    for (const rig of [two, one]) {
      const { stdout } = await rig.run('cat "$0"');
      expect(stdout).toContain(endpoint.issued[0].access);
      expect(stdout).not.toMatch(/dummy-refresh|token-9/);
    }
    expect(calls()).toBe("");
  });

  test("running agents follow the user's own refresh and sign-out, and every token stays a known secret", async () => {
    const { machine, endpoint, file, one, given } = await setUp(HOUR);
    const read = await given();
    await expect.poll(read, SLOW).toContain(endpoint.issued[0].access);
    endpoint.signIn(HOUR);
    writeFile(file, `\uFEFF${readFileSync(file, "utf8").replaceAll("\n", "\r\n")}\r\n`);
    await expect.poll(read, SLOW).toBe(withoutRenewal(readFileSync(file, "utf8")));

    const exec = vi.fn(one.host.exec);
    const later = await openAgent({ ...machine.host(), exec }, { cmd: vendor, color: "#000000" });
    await later.launch(one.request("Go"));
    expect(exec.mock.calls.filter(([{ env }]) => env?.crew_file)).toEqual([]);

    rmSync(file);
    await expect.poll(read, SLOW).toBeUndefined();
    expect(await one.agent.loginSecrets(one.place)).toEqual(
      expect.arrayContaining(endpoint.issued.map(({ access }) => access)),
    );
  });

  test("launches of several crews wait for one refresh of a token that has run out", async () => {
    const { machine, endpoint, one, calls, allowRefresh } = await setUp(-60);
    allowRefresh();
    const host = { ...machine.host(), secretDir: join(machine.root, "other-secrets") };
    const other = await openAgent(host, { cmd: vendor, color: "#000000" });
    const [{ stdout }] = await Promise.all([one.run('cat "$0"'), other.launch(one.request("Go"))]);
    expect(stdout).toContain(endpoint.issued[1].access);
    expect(calls().match(/.+/g)).toHaveLength(1);
  });

  test("a failed refresh is reported with its cause and remedy until the user signs in", async () => {
    const { endpoint, one } = await setUp(-60);
    const problem =
      /could not refresh its login \(no route to the server\)\. Check the network, or run `\w+ (auth )?login`/;
    const { stderr, exitCode } = await one.run("exit 3");
    expect([stderr, exitCode]).toEqual([expect.stringMatching(problem), 3]);
    const login = async () => (await one.agent.check()).at(-1);
    expect(await login()).toMatchObject({ result: "warn", remedy: expect.stringMatching(problem) });
    endpoint.signIn(HOUR);
    await expect.poll(login, SLOW).toMatchObject({ result: "pass" });
  });

  test("an agent of an earlier version loses its refresh token, and what it wrote is not taken", async () => {
    const { machine, endpoint, file, one } = await setUp(HOUR);
    const before = readFileSync(file, "utf8");
    const root = join(one.host.secretDir, "logins", digest(`${file}\n${account}`));
    writeFile(join(root, "agreed"), digest(before));
    const notes = writeFile(join(machine.home, "notes"), before.replaceAll("token-1", "token-9"));
    const shared = join(root, "shared", file.split("/").at(-1) ?? "");
    mkdirSync(join(root, "shared"));
    symlinkSync(notes, shared);
    await one.agent.tend(one.place);
    await expect.poll(() => readFileSync(shared, "utf8"), SLOW).toBe(withoutRenewal(before));
    expect(readFileSync(file, "utf8")).toBe(before);
    expect(readFileSync(notes, "utf8")).toContain("token-9");
    expect(await one.agent.loginSecrets(one.place)).toContain(endpoint.issued[0].refresh);
  });

  test.runIf(vendor === "claude")("an MCP server's grant is refreshed too, and withheld likewise", async () => {
    const { file, calls, given, allowRefresh } = await setUp(HOUR);
    const grant = (path: string, accessToken: string, seconds: number) => {
      const docs = { accessToken, refreshToken: "dummy-refresh-docs", expiresAt: Date.now() + seconds * 1000 };
      writeFile(path, JSON.stringify({ mcpOAuth: { docs }, ...JSON.parse(readFileSync(path, "utf8")) }));
    };
    grant(file, "docs-access-1", 100);
    grant(allowRefresh(), "docs-access-2", HOUR);
    const read = await given();
    await expect.poll(read, SLOW).toContain("docs-access-2");
    expect([read()?.includes("dummy-refresh"), calls()]).toEqual([false, "mcp list\n"]);
  });

  test.runIf(vendor === "claude")("on macOS the login comes from the keychain, as a file", async () => {
    const { machine, endpoint, allowRefresh, one } = await setUp(HOUR);
    machine.program("security", `#!/bin/sh\n[ "$6" = "Claude Code-credentials" ] && cat ${allowRefresh()}\n`);
    const mac = await openAgent({ ...machine.host(), platform: "darwin" }, { cmd: vendor, color: "#000000" });
    const { command, writable } = await mac.launch(one.request("Go"));
    const copy = readFileSync(`${command.env?.CLAUDE_SECURESTORAGE_CONFIG_DIR}/.credentials.json`, "utf8");
    expect(JSON.parse(copy).claudeAiOauth).toMatchObject({ accessToken: endpoint.issued[1].access, refreshToken: "" });
    expect(writable).toEqual([]);
  });
});

test("crew and the keeper empty the same fields, whatever the tokens hold", async () => {
  const machine = useMachine();
  const grant = fc.record({ accessToken: fc.string(), refreshToken: fc.string(), refresh_token: fc.string() });
  const logins = fc.sample(fc.record({ one: grant, two: grant }), { numRuns: 200, seed: 11 });
  const lines = logins.map((login) => JSON.stringify(login));
  const { stdout } = await machine.run(["sed", "-E", `s/${RENEWING_FIELDS}/"\\1":""/g`], { input: lines.join("\n") });
  expect(stdout.split("\n")).toEqual(lines.map(withoutRenewal));
  const emptied = (each: object) => ({ ...each, refreshToken: "", refresh_token: "" });
  expect(stdout.split("\n").map((line) => JSON.parse(line))).toEqual(
    logins.map(({ one, two }) => ({ one: emptied(one), two: emptied(two) })),
  );
});

test.each([
  ["claude", "ANTHROPIC_API_KEY", ".claude.json", '{"primaryApiKey":"%s","theme":"dark-daltonized"}'],
  ["codex", "OPENAI_API_KEY", ".codex/config.toml", 'env_key = "SOME_OTHER_NAME"\nexperimental_bearer_token = "%s"'],
  ["gemini", "GEMINI_API_KEY", ".gemini/.env", "GOOGLE_API_KEY=%s\r\nGEMINI_MODEL=gemini-3-pro-preview\r\n"],
  ["opencode", "OPENCODE_API_KEY", ".local/share/opencode/auth.json", '{"openrouter":{"type":"api","key":"%s"}}'],
])("%s's secrets are the keys that it was ever given, and nothing else", async (program, variable, file, template) => {
  const machine = useMachine();
  machine.program(program, "#!/bin/sh\n");
  for (const serial of [1, 2]) {
    machine.env[variable] = `variable-key-${serial}`;
    writeFile(join(machine.home, file), template.replace("%s", `saved-secret-${serial}`));
    await (await agentRig(machine, program)).run("password: not-from-a-login");
  }
  const { agent, place } = await agentRig(machine, "another-agent");
  expect((await agent.loginSecrets(place)).sort()).toEqual([
    "saved-secret-1",
    "saved-secret-2",
    "variable-key-1",
    "variable-key-2",
  ]);
});
