import { resolve } from "node:path";
import * as z from "zod";
import { expandHome } from "../os/paths.ts";

/** What paths in a config are relative to. */
export interface Places {
  directory: string;
  home: string;
  /** Where `XDG_STATE_HOME` is read from. */
  env?: Readonly<Record<string, string | undefined>>;
}

/** Node fires a longer timer at once. */
const MAX_TIMER_MS = 2 ** 31 - 1;

export const text = z.string().trim().min(1, "must not be empty");

export const variableName = text.regex(/^[A-Za-z_]\w*$/, "must be the name of a variable, such as NPM_TOKEN");

export function duration(unitMs: number): z.ZodNumber {
  return z
    .number()
    .positive()
    .max(Math.floor(MAX_TIMER_MS / unitMs));
}

export function path({ directory, home }: Places): z.ZodType<string, string> {
  return text
    .refine((value) => !/^(~[^/]|\$\{?[A-Z])/.test(value), "only ~/ is expanded; write that, or the whole path")
    .transform((value) => resolve(directory, expandHome(value, home)));
}

/** An object that refuses unknown keys. Its message for them is the valid keys, which `describeIssues` picks from. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined),
  });
}

/** A value inside a config that has not been checked, and so may have any shape. */
export function peek(raw: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], raw);
}

function unknownPlaceholders(template: string, known: readonly string[]): string | undefined {
  const valid = known.map((name) => `{{${name}}}`);
  // `${{ x }}` is GitHub Actions' syntax, which a prompt may well quote.
  const unknown = (template.match(/(?<!\$)\{\{ *\w+ *\}\}/g) ?? []).filter((found) => !valid.includes(found));
  return unknown.length > 0 ? `unknown placeholder ${unknown.join(", ")}; use ${valid.join(", ")}` : undefined;
}

export function template(placeholders: readonly string[]): z.ZodString {
  return z.string().superRefine((value, context) => {
    const message = value.trim() === "" ? "must not be empty" : unknownPlaceholders(value, placeholders);
    if (message !== undefined) context.addIssue({ code: "custom", message });
  });
}
