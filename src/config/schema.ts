import { join } from "node:path";
import type * as z from "zod";
import { coreShape } from "../domain/config/core.ts";
import { section } from "../domain/config/fields.ts";
import type { ResolvedConfig } from "../domain/config.ts";
import { badInput } from "../domain/errors.ts";
import { RUNNER_NAME } from "../domain/runner.ts";
import { stateDir } from "../os/paths.ts";
import {
  RUNNER_PROVIDERS,
  type RunnerOptions,
  runnerOptions,
  sourceIn,
  TRACKERS,
  type TrackerOptions,
} from "../wiring.ts";
import { crossCheck } from "./cross-checks.ts";
import { type Places, path } from "./fields.ts";
import { describeIssues, wordIssue } from "./mistakes.ts";

type CoreShape = ReturnType<typeof coreShape>;
type Core = z.input<z.ZodObject<CoreShape>>;
type Remote = NonNullable<Core["remote"]>;
type Runner = Omit<NonNullable<Remote["runners"]>[number], "provider"> & RunnerOptions;
type WholeRemote = Omit<Remote, "provider" | "runners"> & RunnerOptions & { runners?: Runner[] };

/** What a user writes in `config.ts`. */
export type Config = TrackerOptions & Omit<Core, "remote"> & { remote?: WholeRemote };

export function configSchema(places: Places): z.ZodObject<CoreShape> {
  const field = path(places);
  const providers = { names: RUNNER_PROVIDERS, runnerName: RUNNER_NAME, options: runnerOptions(field) };
  const logFile = join(stateDir({ ...places.env, HOME: places.home }), "groundcrew.log");
  return section({
    ...Object.fromEntries(TRACKERS.map(({ key, options }) => [key, options(field).optional()])),
    ...coreShape(field, providers, logFile),
  });
}

/** Checks a config and fills in its defaults, or throws one error that lists every mistake by key. */
export function resolveConfig(raw: unknown, options: Places): ResolvedConfig {
  // Compiling a parser costs more than the one parse that it would speed up.
  const result = configSchema(options).safeParse(raw, { error: wordIssue, jitless: true });
  const mistakes = [...describeIssues(result.error?.issues ?? []), ...crossCheck(raw)];
  const source = result.data && sourceIn(result.data);
  if (source && mistakes.length === 0) return { ...result.data, source };
  const lines = mistakes.map(({ key, problem }) => `  ${key}: ${problem}`).sort();
  const count = lines.length === 1 ? "a mistake" : `${lines.length} mistakes`;
  throw badInput(`The config has ${count}:\n${lines.join("\n")}`);
}
