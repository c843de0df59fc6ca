import { join } from "node:path";
import { expect, test } from "vitest";
import { breaches } from "../../scripts/import-rules.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test.each([
  ["plan/a.ts", 'import type {\n  A,\n} from "../os/a.ts";', 1],
  ["plan/a.ts", 'import "node:fs";', 1],
  ["engine/a.ts", 'const a = await import(\n"../adapters/hosts/local.ts");', 1],
  ["adapters/hosts/a.ts", 'export * from "./b.ts";', 1],
  ["adapters/hosts/registry.ts", 'import { a } from "../agents/common/a.ts";', 1],
  ["extra/a.ts", "", 1],
  ["cli/a.ts", "host.isRemote", 1],
  ["adapters/hosts/a/b.ts", 'import "../common/a.ts";\nimport "./c.ts";\nimport "../../../os/a.ts";', 0],
  ["adapters/hosts/registry.ts", 'import "./a.ts";', 0],
])("%s with %j has %i breaches", (file, source, count) => {
  expect(breaches(file, source)).toHaveLength(count);
});

test("the check fails on a breach", async () => {
  const machine = useMachine();
  writeFile(join(machine.home, "src/domain/a.ts"), 'import "../os/a.ts";');
  const result = await machine.run(
    ["node_modules/.bin/jiti", "scripts/check-imports.ts"].map((path) => join(PROJECT_ROOT, path)),
  );
  expect(result).toMatchObject({ exitCode: 1, stdout: "src/domain/a.ts: may not import ../os/a.ts" });
});
