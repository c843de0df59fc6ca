import { existsSync, readdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { writeFile } from "../support/machine.ts";
import { installClaude } from "../support/stand-ins/claude.ts";
import { useRig } from "../support/use-rig.ts";
import { hidePrograms, REAL_AGENTS } from "./newcomer.ts";

const EDIT = `echo "$2" | sed -n 's/.*with the word \\([0-9a-f]*\\).*/\\1/p' >selftest.txt`;
const COMMIT = "git commit -qam Edit";

async function useTrial(turn: string) {
  const rig = await useRig();
  hidePrograms(rig.machine, REAL_AGENTS);
  rig.script("any", [`pwd >${rig.probe}/worktree; ${turn}`]);
  const root = () => rig.probed("worktree").replace(/\/dev\/.*/, "");
  async function expectNothingLeft() {
    expect(existsSync(root())).toBe(false);
    const processes = async () => (await rig.machine.run(["ps", "-A", "-ww", "-o", "args="])).stdout;
    await expect.poll(processes, { timeout: 20_000 }).not.toContain(root());
    expect(await rig.windows()).toEqual([]);
    expect(rig.linear.requests).toEqual([]);
  }
  return { rig, expectNothingLeft };
}

test("a plain agent passes every step, confined, and nothing is left", async () => {
  const { rig, expectNothingLeft } = await useTrial(
    `[ -e ~/.config/groundcrew/config.ts ] && exit 9; ${EDIT}; ${COMMIT}; exit`,
  );
  const { stdout, exitCode } = await rig.crew("selftest", "--agent", "scripted");
  expect(exitCode, stdout).toBe(0);
  expect(stdout).toMatch(/ok +it commits[\s\S]*scripted passed/);
  await expectNothingLeft();
});

test.each([
  ["commit", "echo Please sign in; exit 3", "Please sign in"],
  ["commit", "echo Nothing to do; exit 0", "Nothing to do"],
  ["finish", `${EDIT}; ${COMMIT}; echo Crashed; exit 4`, "Crashed"],
  ["result", `echo wrong >selftest.txt; ${COMMIT}; echo Did it; exit`, "Did it"],
])("the step %s is named, with the last screen, for: %s", async (step, turn, screen) => {
  const { rig, expectNothingLeft } = await useTrial(turn);
  const { stdout, exitCode } = await rig.crew("selftest", "--agent", "scripted", "--json");
  expect(exitCode).toBe(1);
  expect(JSON.parse(stdout).trials).toMatchObject([{ failed: { step, screen: expect.stringContaining(screen) } }]);
  await expectNothingLeft();
});

test("an agent that never finishes is given up on", async () => {
  const { rig } = await useTrial("true");
  const result = await rig.crew("selftest", "--agent", "scripted", "--timeout", "1");
  expect(result).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("not over after 1 s") });
});

test("Ctrl-C ends the agent and removes everything", async () => {
  const { rig, expectNothingLeft } = await useTrial("true");
  const running = rig.start("selftest", "--agent", "scripted");
  await expect.poll(() => running.output(), { timeout: 30_000 }).toContain("it starts in its worktree");
  await expect.poll(() => rig.probed("worktree")).toBeTruthy();
  expect((await running.signal("SIGINT")).exitCode).toBe(1);
  await expectNothingLeft();
});

test("a missing agent and a broken sandbox are named before anything starts", async () => {
  const { rig } = await useTrial("true");
  rig.machine.program("bwrap", "#!/bin/sh\nexit 1\n");
  const { stdout } = await rig.crew("selftest", "--agent", "codex", "--agent", "scripted");
  expect(stdout).toMatch(/codex failed at the step "agent"[\s\S]*scripted failed at the step "sandbox"/);
  expect((await rig.crew("selftest", "--agent", "nobody")).exitCode).toBe(2);
  expect((await rig.crew("selftest", "--dry-run")).stdout).not.toContain("codex");
});

test("claude gets the login that the user's runs get, and cannot change it", async () => {
  const { rig, expectNothingLeft } = await useTrial("true");
  const { machine } = rig;
  const login = (token: string, expiresAt: number) =>
    JSON.stringify({ claudeAiOauth: { accessToken: token, refreshToken: token, expiresAt } });
  const file = writeFile(join(machine.home, ".claude/.credentials.json"), login("dummy-old-token", 4e12), 0o600);
  const standIn = join(rig.probe, "stand-in.cjs");
  renameSync(installClaude(machine), standIn);
  // Does the task itself, then lets the stand-in end the turn through the real hooks.
  machine.program(
    "claude",
    `#!/bin/sh
for prompt; do :; done
edit() { ${EDIT}; ${COMMIT}; }
if [ "$1" != --version ]; then
  pwd >${rig.probe}/worktree
  echo '${login("dummy-new-token", 5e12)}' >"$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"
  edit claude "$prompt"
fi
exec ${standIn} "$@"
`,
  );
  const { stdout, exitCode } = await rig.crew("selftest", "--agent", "claude");
  expect(exitCode, stdout).toBe(0);
  const logins = join(machine.stateDir, "secrets/logins");
  const kept = readdirSync(logins).find((name) => name.startsWith("kept-"));
  for (const path of [file, join(logins, kept, "given/.credentials.json")]) {
    expect(readFileSync(path, "utf8")).toContain("dummy-old-token");
  }
  await expectNothingLeft();
});
