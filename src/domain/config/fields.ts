import * as z from "zod";

/** The schema of a path on this machine, which makes it absolute. Only the loader knows where a config is. */
export type PathField = z.ZodType<string, string>;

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

/** An object that refuses unknown keys. Its message for them is the valid keys, which `describeIssues` picks from. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  return z.strictObject(shape, {
    error: (issue) => (issue.code === "unrecognized_keys" ? Object.keys(shape).join(" ") : undefined),
  });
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
