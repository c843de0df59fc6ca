import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { breaches } from "./import-rules.ts";

const root = process.argv[2] ?? "src";
const files = readdirSync(root, { recursive: true, encoding: "utf8" }).filter((file) => /\.[cm]?[jt]sx?$/.test(file));
const problems = files.flatMap((file) =>
  breaches(file, readFileSync(join(root, file), "utf8")).map((breach) => `${join(root, file)}: ${breach}`),
);

console.log(problems.join("\n") || `Imports point inward in all ${files.length} files.`);
process.exitCode = problems.length > 0 ? 1 : 0;
