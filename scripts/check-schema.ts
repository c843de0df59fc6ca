// Compares crew.schema.json with the zod schema of .crew.yaml. With --write, brings the file up to date.
import "./shell-imports.ts";
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { isDeepStrictEqual } from "node:util";
import * as z from "zod";
import { repositoryFileSchema } from "../src/git/settings/repository-file.ts";

const path = process.argv.slice(2).find((argument) => argument !== "--write") ?? "crew.schema.json";

/** What zod cannot say: each key's meaning, and the short forms that are tidied before it sees them. */
const NOTES: Record<string, { description: string; also?: object[] }> = {
  install: { description: "Runs in each new worktree, before its agent starts. Detected if left out; false for none." },
  copy: {
    description: "Paths or globs of untracked files to bring from the clone.",
    also: [{ type: "string" }, { type: "null" }],
  },
  gates: {
    description: "Commands, by name, that must pass before work is delivered. Detected if left out; empty for none.",
    also: [{ type: "null" }, { const: false }],
  },
};

const generated = z.toJSONSchema(repositoryFileSchema, { io: "input", target: "draft-7" });
const properties = Object.entries(generated.properties ?? {}).map(([key, shape]) => {
  const { description, also } = NOTES[key] ?? {};
  return [key, { description, ...(also ? { anyOf: [shape, ...also] } : (shape as object)) }];
});
const schema = JSON.stringify(
  { title: ".crew.yaml", ...generated, properties: Object.fromEntries(properties) },
  null,
  2,
);

if (process.argv.includes("--write")) {
  writeFileSync(path, schema);
  execFileSync("npx", ["biome", "format", "--write", path], { stdio: "inherit" });
} else if (isDeepStrictEqual(JSON.parse(readFileSync(path, "utf8")), JSON.parse(schema))) {
  console.log(`${path} matches the zod schema.`);
} else {
  console.log(`${path} differs from the zod schema. Run: npm run check:schema -- --write`);
  process.exitCode = 1;
}
