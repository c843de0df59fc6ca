import { readFileSync, rmSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const BOX = "\n╭──────╮\n│ > Type your message │\n╰──────╯\n~/dev/run  no sandbox";
const PROMPT = "Fix it. When stuck, start a line with\nQUESTION: and ask.";

async function lookOnce(screens: string[]) {
  const rig = await agentRig(useMachine(), "agy");
  const { files } = await rig.agent.launch(rig.request(PROMPT));
  await rig.host.write(files);
  for (const { path } of files) utimesSync(path, 1, 1);
  const screen = async () => (screens.length > 1 ? screens.shift() : screens[0]);
  return rig.agent.observe({ ...rig.place, sequence: 1, paneTitle: undefined, screen });
}

test.each([
  [
    [`> ${PROMPT}\n\n✦ Fixed it.${BOX}`],
    { activity: { kind: "finished", summary: "✦ Fixed it." }, sessionId: "latest" },
  ],
  [
    [`> [crew:0123abcd] Go\n\n✦ Which port?${BOX}`],
    { activity: { kind: "asking", dialog: false }, received: ["[crew:0123abcd]"] },
  ],
  [["✦ Fixed it.\n╭──────╮\n│ > [crew:0123abcd] Go │\n╰──────╯\n~/dev/run  no sandbox"], { received: [] }],
  [[`⠋ Thinking (esc to cancel, 3s)${BOX}`], { activity: { kind: "working" } }],
  [["Reading a", "Reading b"], { activity: { kind: "working" } }],
  [["Allow it?\n● 1. Yes\n  2. No"], { activity: { kind: "asking", dialog: true }, sessionId: undefined }],
  [[`You have exhausted your daily quota.${BOX}`], { activity: { kind: "out-of-quota" } }],
])("one look at %j is enough", async (screens, report) => {
  expect(await lookOnce(screens)).toMatchObject(report);
});

const jwt = (exp: number) => `e30.${Buffer.from(JSON.stringify({ exp })).toString("base64url")}.signature`;
/** The program, its login under HOME and as the agent finds it, its way to resume, and a login that ends at a time. */
const LOGINS = [
  [
    "gemini",
    ".gemini/oauth_creds.json",
    "$GEMINI_CLI_HOME/.gemini/oauth_creds.json",
    "--resume latest",
    (token, at) => ({ access_token: token, refresh_token: "renews-it", expiry_date: at }),
  ],
  [
    "opencode",
    ".local/share/opencode/auth.json",
    "$XDG_DATA_HOME/opencode/auth.json",
    "--continue",
    (token, at) => ({
      "github-copilot": { type: "oauth", refresh: "lasts", access: "", expires: 0 },
      openai: { type: "oauth", refresh: "renews-it", access: token, expires: at },
    }),
  ],
  [
    "cursor-agent",
    ".config/cursor/auth.json",
    "$HOME/.config/cursor/auth.json",
    "--continue",
    (token, at) => ({ accessToken: `${jwt(Math.floor(at / 1000))}${token}`, refreshToken: "renews-it" }),
  ],
  [
    "agy",
    ".gemini/antigravity-cli/antigravity-oauth-token",
    "$HOME/.gemini/antigravity-cli/antigravity-oauth-token",
    "-c",
    (token, at) => ({ token: { access_token: token, refresh_token: "renews-it", expiry: new Date(at) } }),
  ],
] as const;

test.each(LOGINS)(
  "%s gets its login without the refresh token, renewed outside the sandbox, and cannot change it",
  async (program, userPath, agentPath, resume, loginWith) => {
    const machine = useMachine();
    const file = writeFile(
      join(machine.home, userPath),
      JSON.stringify(loginWith("first", Date.now() + 36e5), null, 2),
    );
    const renewed = JSON.stringify(loginWith("renewed", Date.now() + 36e5));
    machine.program(
      program,
      `#!/bin/sh
[ "$PWD" != / ] || { echo '${renewed}' >${file}; exit; }
cat "${agentPath}"; echo; echo "$@"; echo changed >"${agentPath}"
`,
    );
    const rig = await agentRig(machine, program);
    const run = async () => (await rig.run("Go", { sessionId: "latest" })).stdout;
    const before = readFileSync(file, "utf8");
    const first = await run();
    expect(first).toMatch(new RegExp(`first.*\n.*${resume}`));
    expect(readFileSync(file, "utf8")).toBe(before);

    writeFile(file, JSON.stringify(loginWith("spent", Date.now() - 60_000)));
    const second = await run();
    expect([second.includes("renewed"), readFileSync(file, "utf8").trim()]).toEqual([true, renewed]);
    expect(first + second).not.toContain("renews-it");
    const kept = [first, second].map((output) => JSON.parse(output.split("\n")[0])["github-copilot"]?.refresh);
    expect(kept).toEqual(program === "opencode" ? ["lasts", "lasts"] : [undefined, undefined]);
  },
);

test("an agent that is refused waits for the keeper, and is then owed its renewed login", async () => {
  const machine = useMachine();
  const [, userPath, , , loginWith] = LOGINS[1];
  const signIn = (at: number) => writeFile(join(machine.home, userPath), JSON.stringify(loginWith("token", at)));
  signIn(Date.now() + 36e5);
  const rig = await agentRig(machine, "opencode");
  await rig.host.write((await rig.agent.launch(rig.request("Go"))).files);
  writeFile(join(rig.place.stateDir, "signals/1/turn"), 'StopFailure\n{"text":"Token refresh failed: 400"}');
  expect(await rig.activity()).toEqual({ kind: "errored", message: "Token refresh failed: 400" });
  // The keeper's program neither renews it nor ends.
  machine.program("opencode", `#!/bin/sh\nuntil [ ! -e ${machine.home}/hold ]; do sleep 0.1; done\n`);
  const hold = writeFile(join(machine.home, "hold"), "");
  signIn(Date.now() - 1);
  expect(await rig.activity()).toEqual({ kind: "working" });
  signIn(Date.now() + 72e5);
  rmSync(hold);
  expect(await rig.activity()).toMatchObject({ kind: "errored", hasOldLogin: true });
});
