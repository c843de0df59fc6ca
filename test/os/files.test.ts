import { readdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { replaceFile } from "../../src/os/files.ts";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("a link is replaced, and what it points to is left alone", () => {
  const { home } = useMachine();
  const [outside, link] = [writeFile(join(home, "outside"), "mine"), join(home, "link")];
  symlinkSync(outside, link);
  replaceFile(link, "new");
  expect([outside, link].map((path) => readFileSync(path, "utf8"))).toEqual(["mine", "new"]);
});

test("a write that only partly fits fails, and leaves the old content and no draft", async () => {
  const { home, run } = useMachine();
  const record = writeFile(join(home, "state/record"), "old");
  const script = writeFile(
    join(home, "write.ts"),
    `import { replaceFile } from "${PROJECT_ROOT}src/os/files.ts";\nreplaceFile("${record}", "x".repeat(1e6));`,
  );
  const jiti = join(PROJECT_ROOT, "node_modules/.bin/jiti");
  const { stderr } = await run(["sh", "-c", 'ulimit -f 64 && exec "$@"', "sh", jiti, script], {
    env: { JITI_FS_CACHE: "false" },
  });
  expect(stderr).toContain("EFBIG");
  expect([readFileSync(record, "utf8"), readdirSync(join(home, "state"))]).toEqual(["old", ["record"]]);
});
