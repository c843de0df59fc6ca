import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { ACTIVE, TRANSITIONS } from "../../src/plan/transitions.ts";
import { PROJECT_ROOT } from "../support/machine.ts";

const page = readFileSync(join(PROJECT_ROOT, "docs/architecture.md"), "utf8");

test("the table of transitions in the docs is the one in the code", () => {
  const rows = [...page.matchAll(/^\| `(\w+)` \| ([^|]+) \| ([\w-]+) \| [^|]+ \|$/gm)].map(([, name, from, to]) => [
    name,
    { from: from === "any active state" ? ACTIVE : from.split(", "), to },
  ]);
  expect(Object.fromEntries(rows)).toEqual(TRANSITIONS);
});

test("the diagram draws every transition, and only ones that the code has", () => {
  const edges = [...page.matchAll(/^ +(\w+) --> (\w+): (\w+)$/gm)].map(([, from, to, name]) => {
    return { name, from: from.replace("_", "-"), to: to.replace("_", "-") };
  });
  expect(new Set(edges.map(({ name }) => name))).toEqual(new Set(Object.keys(TRANSITIONS)));
  const isReal = ({ name, from, to }) => TRANSITIONS[name].to === to && TRANSITIONS[name].from.includes(from);
  expect(edges.filter((edge) => !isReal(edge))).toEqual([]);
});

test("the files that a ticket is traced through exist", () => {
  const paths = [...page.matchAll(/`((?:[\w-]+\/)+[\w.-]+\.(?:ts|sh))`/g)].map(([, path]) => path);
  expect(paths.length).toBeGreaterThan(20);
  const exists = (path) => existsSync(join(PROJECT_ROOT, "src", path)) || existsSync(join(PROJECT_ROOT, path));
  expect(paths.filter((path) => !exists(path))).toEqual([]);
});
