import type { Screens } from "../../app/watch/display.ts";

export interface OptionSpec {
  /** In commander's syntax, such as `--ticket <ID>`. */
  flags: string;
  help: string;
  choices?: readonly string[];
  /** Collects every use into a list. */
  repeatable?: boolean;
  /** Names of options that it cannot be used with. */
  conflicts?: readonly string[];
}

/** Gives the exit code, or nothing for 0. Errors are thrown, and `main` reports them. */
export type Handler<Options = never> = (
  args: string[],
  options: Options,
  screens: Screens,
) => Promise<number | undefined>;

/** A command as plain data, so that help and completions load none of its code. */
export interface CommandSpec {
  /** The name and its arguments, such as `status [ID]`. */
  usage: string;
  summary: string;
  example: string;
  options?: readonly OptionSpec[];
  /** Those that adapters add, which come first. They are loaded only when the command is named. */
  loadOptions?(): Promise<readonly OptionSpec[]>;
  subcommands?: readonly CommandSpec[];
  load?(): Promise<Handler>;
}

export async function withAllOptions(spec: CommandSpec): Promise<CommandSpec> {
  return { ...spec, options: [...((await spec.loadOptions?.()) ?? []), ...(spec.options ?? [])] };
}

export const JSON_OPTION: OptionSpec = { flags: "--json", help: "print JSON" };
export const DRY_RUN_OPTION: OptionSpec = { flags: "--dry-run", help: "print what would happen and change nothing" };
export const NO_OPEN_OPTION: OptionSpec = { flags: "--no-open", help: "print the board's link, and open no browser" };
