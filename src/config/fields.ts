import { resolve } from "node:path";
import { type PathField, text } from "../domain/config/fields.ts";
import { expandHome } from "../os/paths.ts";

/** What paths in a config are relative to. */
export interface Places {
  directory: string;
  home: string;
  /** Where `XDG_STATE_HOME` is read from. */
  env?: NodeJS.ProcessEnv;
}

export function path({ directory, home }: Places): PathField {
  return text
    .refine((value) => !/^(~[^/]|\$\{?[A-Z])/.test(value), "only ~/ is expanded; write that, or the whole path")
    .transform((value) => resolve(directory, expandHome(value, home)));
}

/** A value inside a config that has not been checked, and so may have any shape. */
export function peek(raw: unknown, ...keys: string[]): unknown {
  return keys.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], raw);
}
