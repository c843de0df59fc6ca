import * as z from "zod";
import type { ModelDefinition } from "../../domain/config.ts";
import { peek, section, template, text } from "../fields.ts";
import type { Mistake } from "../mistakes.ts";

const RESERVED_NAMES = ["any", "remote"];
const DEFAULT_COLOR = "#6b7280";
const DEFAULT_SOURCE = process.platform === "darwin" ? "auto" : "cli";
const BUILT_IN_COLORS = new Map([
  ["claude", "#c15f3c"],
  ["codex", "#3267e3"],
]);

const definition = section({
  cmd: template(["worktree", "sandbox"]).trim().optional(),
  color: text.regex(/^#[0-9a-f]{6}$/i, "must look like #3267e3").optional(),
  // Not a union, which would hide the key at fault.
  usage: z
    .preprocess(
      (usage: false | { codexbar: { provider?: string; source?: string } }) => (usage === false ? null : usage),
      section({ codexbar: section({ provider: text.optional(), source: text.optional() }) }).nullable(),
    )
    .optional(),
});

function complete(name: string, { cmd, color, usage }: z.output<typeof definition>): ModelDefinition {
  const model = { cmd: cmd ?? name, color: color ?? BUILT_IN_COLORS.get(name) ?? DEFAULT_COLOR };
  if (usage === null || (usage === undefined && !BUILT_IN_COLORS.has(name))) return model;
  const { provider = name, source = DEFAULT_SOURCE } = usage?.codexbar ?? {};
  return { ...model, usage: { codexbar: { provider, source } } };
}

export const modelsSection = section({
  default: text.toLowerCase().default("claude"),
  definitions: z.record(z.string(), definition).default({}),
}).transform((models) => {
  const definitions = Object.fromEntries([...BUILT_IN_COLORS.keys()].map((name) => [name, complete(name, {})]));
  for (const [written, fields] of Object.entries(models.definitions)) {
    definitions[written.toLowerCase()] = complete(written.toLowerCase(), fields);
  }
  return { default: models.default, definitions };
});

function nameProblem(name: string, earlier: ReadonlySet<string>): string | undefined {
  if (RESERVED_NAMES.includes(name)) return `the name is reserved for the label agent-${name}`;
  if (!/^[a-z0-9][\w.-]*$/.test(name)) return "a model's name is letters, digits, dots, dashes and underscores";
  return earlier.has(name) ? "is defined twice; letter case makes no difference" : undefined;
}

export function definedModels(raw: unknown): string[] {
  const written = Object.keys(peek(raw, "models", "definitions") ?? {}).map((name) => name.toLowerCase());
  return [...new Set([...BUILT_IN_COLORS.keys(), ...written])];
}

export function modelMistakes(raw: unknown): Mistake[] {
  const mistakes: Mistake[] = [];
  const names = new Set<string>();
  const definitions = peek(raw, "models", "definitions");
  const isRecord = typeof definitions === "object" && definitions !== null && !Array.isArray(definitions);
  for (const [written, fields] of Object.entries(isRecord ? definitions : {})) {
    const key = `models.definitions.${written}`;
    const name = written.toLowerCase();
    const problem = nameProblem(name, names);
    if (problem !== undefined) mistakes.push({ key, problem });
    else if (!BUILT_IN_COLORS.has(name) && peek(fields, "cmd") === undefined) {
      mistakes.push({ key: `${key}.cmd`, problem: "is required for a new model" });
    }
    names.add(name);
  }
  const defined = definedModels(raw);
  const chosen = peek(raw, "models", "default");
  if (typeof chosen === "string" && !defined.includes(chosen.trim().toLowerCase())) {
    mistakes.push({ key: "models.default", problem: `must be a defined model: ${defined.join(", ")}` });
  }
  return mistakes;
}
