import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { PROJECT_ROOT, writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const SHIPPED = join(PROJECT_ROOT, "dist/types/index.d.ts");

test("the shipped type stands alone, and gives each key's meaning and default", () => {
  const text = readFileSync(SHIPPED, "utf8");
  expect(text).not.toMatch(/\bimport\b/);
  expect(text).toContain("/** Most tickets in progress at once. Default `4`. */\n    maximumInProgress?: number;");
  expect(text).toContain('/** Where tickets are picked up. Default `"Todo"`. */\n      todo?: string;');
  expect(text).toContain("/** Default: `groundcrew.log` in crew's state folder. */");
});

test("the shipped type takes the example, refuses a misspelt key, and is the one that zod infers", async () => {
  const { home } = useMachine();
  const example = readFileSync(join(PROJECT_ROOT, "configExample.ts"), "utf8");
  const check = `
    import type { Config } from "groundcrew";
    import type { Config as Inferred } from ${JSON.stringify(join(PROJECT_ROOT, "src/index.ts"))};
    type Whole<T> = T extends object ? { [Key in keyof T]-?: Whole<T[Key]> } : T;
    export const same = (one: Config, other: Inferred): [Inferred, Config] => [one, other];
    export const sameKeys = (one: Whole<Config>, other: Whole<Inferred>): [Whole<Inferred>, Whole<Config>] => [one, other];
    // @ts-expect-error
    export const misspelt: Config["orchestrator"] = { retires: 1 };`;
  const project = {
    extends: join(PROJECT_ROOT, "tsconfig.json"),
    compilerOptions: { paths: { groundcrew: [SHIPPED] }, typeRoots: [join(PROJECT_ROOT, "node_modules/@types")] },
    include: [],
    files: [writeFile(join(home, "example.mts"), example), writeFile(join(home, "check.mts"), check)],
  };
  const path = writeFile(join(home, "tsconfig.json"), JSON.stringify(project));
  const { all, exitCode } = await execa("tsc", ["-p", path], { preferLocal: true, all: true, reject: false });
  expect(exitCode, all).toBe(0);
}, 60_000);
