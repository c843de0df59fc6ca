import * as z from "zod";
import { section, template, text } from "./fields.ts";

const DEFAULT_COLOR = "#6b7280";
const DEFAULT_SOURCE = process.platform === "darwin" ? "auto" : "cli";
export const BUILT_IN_COLORS = new Map([
  ["claude", "#c15f3c"],
  ["codex", "#3267e3"],
]);

/** `false` comes out as null. Not a union, which would hide the key at fault. */
function orFalse<Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | null, z.input<Schema> | false> {
  return z.preprocess((value: z.input<Schema> | false) => (value === false ? null : value), schema.nullable());
}

const definition = section({
  /** Shell text, run in the worktree with the prompt as its last argument. A new model needs it. */
  cmd: template(["worktree", "sandbox"]).trim().optional(),
  /** `#rrggbb`. */
  color: text.regex(/^#[0-9a-f]{6}$/i, "must look like #3267e3").optional(),
  /** Where codexbar finds the model's session use. `false` turns that off. */
  usage: orFalse(section({ codexbar: section({ provider: text.optional(), source: text.optional() }) })).optional(),
});

export interface ModelDefinition {
  cmd: string;
  color: string;
  usage?: { codexbar: { provider: string; source: string } };
}

function complete(name: string, { cmd, color, usage }: z.output<typeof definition>): ModelDefinition {
  const model = { cmd: cmd ?? name, color: color ?? BUILT_IN_COLORS.get(name) ?? DEFAULT_COLOR };
  if (usage === null || (usage === undefined && !BUILT_IN_COLORS.has(name))) return model;
  const { provider = name, source = DEFAULT_SOURCE } = usage?.codexbar ?? {};
  return { ...model, usage: { codexbar: { provider, source } } };
}

export const models = section({
  default: text.toLowerCase().default("claude"),
  /** Merged field by field over `claude` and `codex`. The label `agent-<name>` picks one. */
  definitions: z.record(z.string(), definition).default({}),
}).transform((models) => {
  const definitions = Object.fromEntries([...BUILT_IN_COLORS.keys()].map((name) => [name, complete(name, {})]));
  for (const [written, fields] of Object.entries(models.definitions)) {
    definitions[written.toLowerCase()] = complete(written.toLowerCase(), fields);
  }
  return { default: models.default, definitions };
});
