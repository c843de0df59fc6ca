import { readFileSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const BOX = "\n╭──────╮\n│ > Type your message │\n╰──────╯\n~/dev/run  no sandbox";
const PROMPT = "Fix it. When stuck, start a line with\nQUESTION: and ask.";

async function lookOnce(screens: string[]) {
  const rig = await agentRig(useMachine(), "gemini");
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
  [[`⠋ Thinking (esc to cancel, 3s)${BOX}`], { activity: { kind: "working" } }],
  [["Reading a", "Reading b"], { activity: { kind: "working" } }],
  [["Allow it?\n● 1. Yes\n  2. No"], { activity: { kind: "asking", dialog: true }, sessionId: undefined }],
  [[`You have exhausted your daily quota.${BOX}`], { activity: { kind: "out-of-quota" } }],
])("one look at %j is enough", async (screens, report) => {
  expect(await lookOnce(screens)).toMatchObject(report);
});

test.each([
  ["gemini", ".gemini/oauth_creds.json", "$GEMINI_CLI_HOME/.gemini/oauth_creds.json", "--resume latest"],
  ["opencode", ".local/share/opencode/auth.json", "$XDG_DATA_HOME/opencode/auth.json", "--continue"],
  ["cursor-agent", ".config/cursor/auth.json", "$HOME/.config/cursor/auth.json", "--continue"],
])("%s works on a copy of the login, and resumes", async (program, userPath, agentPath, resume) => {
  const machine = useMachine();
  const file = writeFile(join(machine.home, userPath), "login\n");
  machine.program(program, `#!/bin/sh\ncat "${agentPath}" && echo changed >"${agentPath}" && echo "$@"\n`);
  const { stdout } = await (await agentRig(machine, program)).run("Go", { sessionId: "latest" });
  expect(stdout).toMatch(new RegExp(`^login\n.*${resume}`));
  expect(readFileSync(file, "utf8")).toBe("login\n");
});
