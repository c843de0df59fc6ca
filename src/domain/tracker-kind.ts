import type * as z from "zod";
import type { Check } from "./check.ts";
import type { PathField } from "./config/fields.ts";
import type { Source } from "./config.ts";
import type { Dialogue } from "./dialogue.ts";
import type { Log } from "./log.ts";
import type { Tracker } from "./tracker.ts";

/** One change that `crew init` or `crew doctor --fix` makes. */
export interface Step {
  /** Follows "would", as in "make the folder ~/tickets". */
  action: string;
  apply(): unknown;
}

export interface InitFlag {
  /** In commander's syntax, such as `--tickets <path>`. */
  flags: string;
  help: string;
  conflicts?: readonly string[];
  /** Giving it does not choose this tracker. */
  neutral?: boolean;
}

export interface TrackerContext {
  env: NodeJS.ProcessEnv;
  log: Log;
  trustedBots?: readonly string[];
}

/** All that crew knows of one tracker. Every command loads it, so what does the work is behind `open` and `setup`. */
export interface TrackerKind<Options = unknown, Key extends string = string, Written = unknown> {
  kind: string;
  /** As in "Markdown tickets". */
  title: string;
  /** The config's key for its options, and the one of those that must be given. */
  key: Key;
  mainOption: string;
  options(path: PathField): z.ZodType<Options, Written>;
  /** Variables that no command inherits, that are masked in all output, and that a service keeps in its private file. */
  secrets: readonly string[];
  init: { label: string; hint?: string; flags: readonly InitFlag[] };
  describe(options: Options): Partial<Omit<Source, "name" | "kind" | "options">>;
  /** Sends nothing. */
  open(options: Options, context: TrackerContext): Promise<Tracker>;
  setup(): Promise<TrackerSetup<Options>>;
}

export interface SetupContext<Options> {
  options: Options;
  env: NodeJS.ProcessEnv;
}

/** A tracker's part of the commands that set crew up. `models` gives the installed ones. */
export interface TrackerSetup<Options = unknown> {
  /** Asks, and changes nothing. `flags` are those of `crew init`. */
  interview(dialogue: Dialogue, flags: { force?: boolean }): Promise<TrackerAnswers>;
  /** Never rejects. */
  check(context: SetupContext<Options>, models: () => Promise<string[]>, offline: boolean): Promise<Check[]>;
  /** What can be mended at the source itself, over the network. */
  fixes?(context: SetupContext<Options>, models: () => Promise<string[]>): Promise<Step[]>;
  /** `account` goes into `--json`, under the tracker's kind. */
  whoami(context: SetupContext<Options>): Promise<{ rows: string[][]; account?: object }>;
  /** Throws unless a service that has only `env` could log in. `howToSave` is the remedy for a secret left in the shell. */
  requireLogin?(context: SetupContext<Options>, howToSave: string): void;
}

export interface TrackerAnswers {
  /** Its part of the config's text. */
  configLines: string[];
  /** Asks what can be asked only once the agents and repositories are known. */
  finish(chosen: { agent: string; models: string[]; repository: string }): Promise<TrackerPlan>;
}

export interface TrackerPlan {
  files: Step[];
  /** The config works without these. */
  afterwards: Step[];
  advice: string[];
}
