// stored/ holds a state directory of each released format. Add to it; never change what is there.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openRunStore } from "../../src/store/runs.ts";
import { useMachine } from "../support/use-machine.ts";

const STORED = join(import.meta.dirname, "stored");

test.each(readdirSync(STORED))("a state directory of %s opens whole", async (format) => {
  const machine = useMachine();
  cpSync(join(STORED, format), machine.stateDir, { recursive: true });
  const written = readdirSync(machine.stateDir, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".json"))
    .map((path) => JSON.parse(readFileSync(join(machine.stateDir, path), "utf8")))
    .map(({ format: _, ...run }) => run)
    .sort((first, second) => first.name.localeCompare(second.name));

  const store = openRunStore(machine.stateDir);

  expect([...store.list().runs, ...store.finished()]).toMatchObject(written);
  expect(written).toHaveLength(2);
  expect((await machine.crew("journal", "verify")).exitCode).toBe(0);
  expect((await machine.crew("journal", "get", "1", "--prompt")).stdout).toBe("Add a cart");
});
