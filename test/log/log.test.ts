import { readdirSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openLog } from "../../src/os/log.ts";
import { redactor, secretValues } from "../../src/os/secrets.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("writes private JSON lines and inert terminal lines, both redacted", () => {
  const file = join(useMachine().home, "logs/crew.log");
  const printed: string[] = [];
  const secret = 'hun"ter2';
  const log = openLog({ file, redact: redactor([secret]), print: (level, line) => printed.push(`${level} ${line}`) });
  log.debug("quiet", { error: new Error(secret) });
  log.warn(`\x1b[2J100%s ${secret}`);
  const text = readFileSync(file, "utf8");
  expect(text).not.toContain("ter2");
  expect(JSON.parse(text.split("\n")[0])).toMatchObject({ level: "debug", error: { message: "[redacted]" } });
  expect(printed).toEqual(["warn 100%s [redacted]"]);
  expect(statSync(file).mode & 0o777).toBe(0o600);
});

test("a log that cannot be written warns once and stops nothing", () => {
  const levels: string[] = [];
  const log = openLog({ file: useMachine().home, redact: String, print: (level) => levels.push(level) });
  log.info("one");
  log.info("two");
  expect(levels).toEqual(["warn", "info", "info"]);
});

test("several processes rotate one log and lose no line", async () => {
  const machine = useMachine();
  const folder = join(machine.home, "logs");
  const script = writeFile(
    join(machine.home, "write.ts"),
    `import { openLog } from ${JSON.stringify(join(PROJECT_ROOT, "src/os/log.ts"))};
     const log = openLog({ file: "logs/crew.log", redact: String, print() {} });
     for (let i = 0; i < 100; i++) { log.debug("x".repeat(40_000)); await new Promise((go) => setTimeout(go)); }`,
  );
  await Promise.all([1, 2, 3].map(() => machine.run([join(PROJECT_ROOT, "node_modules/.bin/jiti"), script])));
  const lines = readdirSync(folder).flatMap((name) => readFileSync(join(folder, name), "utf8").split("\n"));
  expect(readdirSync(folder)).toContain("crew.log.1");
  expect(lines.filter((line) => line && JSON.parse(line).msg.length === 40_000)).toHaveLength(300);
});

test("finds secrets by name and by shape, and leaves the rest alone", () => {
  const redact = redactor(
    secretValues({ LINEAR_API_KEY: "dummy-key", MINE: "m1ne!", HOME: "/home/someone" }, ["MINE"]),
  );
  expect(redact(`dummy-key m1ne! ghp_${"a".repeat(36)} https://u:p@ss@example.com/a@b`)).toBe(
    "[redacted] [redacted] [redacted] https://[redacted]@example.com/a@b",
  );
  const harmless = "/home/someone ssh://git@example.com/x sk-1234-a-long-branch-name-for-a-ticket";
  expect(redact(harmless)).toBe(harmless);
});
