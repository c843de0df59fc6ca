import { execFileSync } from "node:child_process";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { readCommandLine, WORKTREE_VARIABLE } from "../../src/adapters/agents/common/command-line.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";
import { agentRig } from "./rig.ts";

const read = (cmd: string) => readCommandLine(cmd, { home: "/home/me", env: { HOME: "/home/me" } });

test.each([
  ["claude --model opus", "claude", ["claude"]],
  ["A='b c' env -u X Y=1 ~/bin/claude", "claude", ["env", "/home/me/bin/claude"]],
  ['"$HOME/my tools/codex" -p work', "codex", ["/home/me/my tools/codex"]],
  ["npx -y @anthropic-ai/claude-code@2.1 --verbose", "@anthropic-ai/claude-code", ["npx"]],
  ["npx -p @openai/codex codex", "codex", ["npx"]],
  ["pnpm dlx opencode-ai@latest", "opencode-ai", ["pnpm"]],
  ["npm run claude", "npm", ["npm"]],
  ["safehouse --add-dirs /x --enable=docker -- A=1 claude", "claude", ["safehouse", "claude"]],
  ["op run --env-file x -- claude", "claude", ["op", "claude"]],
  ["{{sandbox}} claude", "claude", ["claude"]],
  ["cd sub && exec claude # the usual\r\n", "claude", ["exec", "claude"]],
  ["echo hello\ncodex \\\n  --search;", "codex", ["codex"]],
  ["KEY=$(cat ~/key | head -1) B=${B:-x y} claude", "claude", ["claude"]],
  ["my-agent --like claude", "my-agent", ["my-agent"]],
])("%j runs %s", (cmd, name, programs) => {
  expect(read(cmd)).toMatchObject({ name, programs });
});

test.each(["", "A=1", "claude &&", "claude 'open", "# claude"])("%j is refused, with a remedy", (cmd) => {
  expect(() => read(cmd)).toThrow(expect.objectContaining({ kind: "input", remedy: expect.stringContaining("cmd") }));
});

test("{{worktree}} is one word, however it is quoted and whatever it holds", () => {
  const { text } = read(
    `printf '%s\\0' {{worktree}} "a {{worktree}}" 'b {{worktree}}' "$(printf %s {{worktree}}.)" # c`,
  );
  const characters = fc.constantFrom(..."ab '\"$`\\*;\n()");
  fc.assert(
    fc.property(fc.string({ unit: characters, minLength: 1 }), (path) => {
      const output = execFileSync("/bin/sh", ["-c", `${text} end`], { env: { [WORKTREE_VARIABLE]: path } });
      expect(String(output).split("\0")).toEqual([path, `a ${path}`, `b ${path}`, `${path}.`, "end", ""]);
    }),
    { numRuns: 30 },
  );
});

test("a program under HOME runs confined, with the variables that its command names", async () => {
  const machine = useMachine();
  writeFile(join(machine.home, "tools/agent"), '#!/bin/sh\necho "$KEY $1"\n', 0o755);
  machine.env.WORK_KEY = "k";
  const rig = await agentRig(machine, "KEY=$WORK_KEY ~/tools/agent");
  expect((await rig.run("Go [crew:0123abcd]")).stdout).toBe("k Go [crew:0123abcd]\n");
  expect((await rig.observe()).received).toEqual(["[crew:0123abcd]"]);
});

test.each([
  ["claude --dangerously-skip-permissions", /skip-permissions|bypassPermissions/g],
  ["claude --permission-mode=plan", /--permission-mode/g],
  ["claude --settings mine.json", /--settings/g],
  ["codex --yolo", /--yolo|--dangerously-bypass-approvals/g],
  ["gemini -y", /-y\b|yolo/g],
  ["copilot -i", /-i\b|--interactive/g],
])("%s is not told the same thing twice", async (cmd, pattern) => {
  const machine = useMachine();
  machine.program(cmd.split(" ")[0], '#!/bin/sh\necho "$@"\n');
  expect((await (await agentRig(machine, cmd)).run("Go")).stdout.match(pattern)).toHaveLength(1);
});
