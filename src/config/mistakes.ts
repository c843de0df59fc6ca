import { closest } from "fastest-levenshtein";
import type * as z from "zod";

export interface Mistake {
  key: string;
  problem: string;
}

function keyOf(path: readonly PropertyKey[]): string {
  const key = path.map((part) => (typeof part === "number" ? `[${part}]` : `.${String(part)}`)).join("");
  return key.slice(1) || "config";
}

function kindOf(value: unknown): string {
  if (value === null || (typeof value === "number" && !Number.isInteger(value))) return String(value);
  return Array.isArray(value) ? "a list" : typeName(typeof value);
}

function typeName(type: string): string {
  const names: Record<string, string> = {
    array: "a list",
    int: "a whole number",
    object: "an object",
    record: "an object",
    boolean: "true or false",
  };
  return names[type] ?? `a ${type}`;
}

/** Words zod's own findings. Never quotes a string, which may be a secret in the wrong place. */
export function wordIssue(issue: z.core.$ZodRawIssue): string | undefined {
  switch (issue.code) {
    case "invalid_type":
      return issue.input === undefined
        ? "is required"
        : `must be ${typeName(issue.expected)}, not ${kindOf(issue.input)}`;
    case "invalid_value":
      return `must be one of ${issue.values.map((value) => JSON.stringify(value)).join(", ")}`;
    case "too_small":
      return `must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`;
    case "too_big":
      return `must be at most ${issue.maximum}`;
    default:
      return undefined;
  }
}

export function describeIssues(issues: readonly z.core.$ZodIssue[]): Mistake[] {
  return issues.flatMap((issue) => {
    if (issue.code !== "unrecognized_keys") return [{ key: keyOf(issue.path), problem: issue.message }];
    return issue.keys.map((key) => ({
      key: keyOf([...issue.path, key]),
      problem: `unknown key; the nearest valid one is ${keyOf([...issue.path, closest(key, issue.message.split(" "))])}`,
    }));
  });
}
