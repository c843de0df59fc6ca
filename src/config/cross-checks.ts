// Rules across keys. They read the raw config, because zod skips such a check once any one key is wrong.
import { BUILT_IN_COLORS } from "../domain/config/models.ts";
import { DEFAULT_BUILD_SECRETS } from "../domain/config/remote.ts";
import { TRACKER_SECRETS, TRACKERS } from "../wiring.ts";
import { peek } from "./fields.ts";
import type { Mistake } from "./mistakes.ts";

const RESERVED_NAMES = ["any", "remote"];

function entriesOf(value: unknown): [string, unknown][] {
  return typeof value === "object" && value !== null && !Array.isArray(value) ? Object.entries(value) : [];
}

function namesIn(value: unknown): string[] {
  return Array.isArray(value) ? value.map((name) => String(name).trim()) : [];
}

function* trackerMistakes(raw: unknown): Iterable<Mistake> {
  const [chosen, ...others] = TRACKERS.filter(({ key }) => peek(raw, key) !== undefined);
  for (const { key } of others) yield { key, problem: `cannot be set together with ${chosen?.key}; keep one` };
  if (chosen) return;
  const [usual, ...rest] = TRACKERS;
  const otherwise = rest.map(({ key, mainOption, title }) => `${key}.${mainOption} names ${title} tickets`);
  yield { key: `${usual.key}.${usual.mainOption}`, problem: `is required, unless ${otherwise.join(" or ")}` };
}

function nameProblem(name: string, earlier: ReadonlySet<string>): string | undefined {
  if (RESERVED_NAMES.includes(name)) return `the name is reserved for the label agent-${name}`;
  if (!/^[a-z0-9][\w.-]*$/.test(name)) return "a model's name is letters, digits, dots, dashes and underscores";
  return earlier.has(name) ? "is defined twice; letter case makes no difference" : undefined;
}

function* modelMistakes(raw: unknown): Iterable<Mistake> {
  const names = new Set<string>();
  for (const [written, fields] of entriesOf(peek(raw, "models", "definitions"))) {
    const key = `models.definitions.${written}`;
    const name = written.toLowerCase();
    const problem = nameProblem(name, names);
    if (problem !== undefined) yield { key, problem };
    else if (!BUILT_IN_COLORS.has(name) && peek(fields, "cmd") === undefined) {
      yield { key: `${key}.cmd`, problem: "is required for a new model" };
    }
    names.add(name);
  }
  const defined = [...new Set([...BUILT_IN_COLORS.keys(), ...names])];
  for (const key of ["models.default", ...entriesOf(peek(raw, "team")).map(([role]) => `team.${role}.agent`)]) {
    const chosen = peek(raw, ...key.split("."));
    if (typeof chosen === "string" && !defined.includes(chosen.trim().toLowerCase())) {
      yield { key, problem: `must be a defined model: ${defined.join(", ")}` };
    }
  }
}

function* variableMistakes(raw: unknown): Iterable<Mistake> {
  const seen = namesIn(peek(raw, "sandbox", "env"));
  const secrets = namesIn(peek(raw, "remote", "secretNames") ?? DEFAULT_BUILD_SECRETS);
  for (const [list, names] of Object.entries({ "sandbox.env": seen, "remote.secretNames": secrets })) {
    for (const [index, name] of names.entries()) {
      const key = `${list}[${index}]`;
      if (TRACKER_SECRETS.includes(name)) yield { key, problem: `${name} never enters a sandbox` };
      else if (names === seen && secrets.includes(name)) {
        yield { key, problem: `${name} is in remote.secretNames, so only the install step may see it` };
      }
    }
  }
}

function gateMistakes(raw: unknown): Mistake[] {
  const known = peek(raw, "workspace", "knownRepositories");
  return entriesOf(peek(raw, "gates", "repositories"))
    .filter(([name]) => Array.isArray(known) && !known.includes(name))
    .map(([name]) => ({
      key: `gates.repositories.${name}`,
      problem: "must be an entry of workspace.knownRepositories",
    }));
}

export function crossCheck(raw: unknown): Mistake[] {
  return [...trackerMistakes(raw), ...modelMistakes(raw), ...variableMistakes(raw), ...gateMistakes(raw)];
}
