/// <reference path="./sh.d.ts" />
import type { Command } from "../domain/host.ts";

/** Makes any text one word of a POSIX shell line. */
export function quote(text: string): string {
  return /^[\w@%+:,./-]+$/.test(text) ? text : `'${text.replaceAll("'", `'\\''`)}'`;
}

export function shellLine(argv: readonly string[]): string {
  return argv.map(quote).join(" ");
}

export function isVariableName(name: string): boolean {
  return /^[A-Za-z_]\w*$/.test(name);
}

/**
 * Script text that becomes the command. Variables are exported, not passed to `env`, so that none shows in a
 * process list. Honouring `cleanEnv` is up to whoever starts the shell.
 */
export function execScript(command: Command): string {
  const exports = Object.entries(command.env ?? {})
    .filter(([name]) => isVariableName(name))
    .map(([name, value]) => `export ${name}=${quote(value)}\n`);
  const enter = command.cwd === undefined ? "" : `cd ${quote(command.cwd)} || exit 126\n`;
  return `${exports.join("")}${enter}exec ${shellLine(command.argv)}\n`;
}

/** A fixed script whose values arrive as `$1`, `$2` and so on, and so need no quoting. */
export function shellCommand(script: string, ...args: readonly string[]): Command {
  return { argv: ["/bin/sh", "-c", script, "sh", ...args] };
}

/**
 * What importing a `.sh` file gives. Any script of more than a line is such a file, in an `sh/` folder beside the
 * one function that wraps it. Three kinds of line are real shell to shellcheck, and are resolved by the build:
 *
 *     : "${clone?}" "${branch?}"   declares inputs, at the top. A library's inputs become the script's too.
 *     . ./library.sh               includes a library, once however often it is named.
 *     text=$(cat ./other.sh)       sets a variable to the text of another script, or of an awk program.
 *
 * An embedded script's inputs are for whatever runs it to set. Lines that begin with `#` are dropped, even within
 * quotes. `npm run check:shell` fails when a script reads what it does not declare, or its wrapper gives other inputs.
 */
export interface ShellScript<Input extends string = string> {
  text: string;
  inputs: readonly Input[];
}

/** True arrives as `yes`; false and undefined arrive empty. Inputs show in the process list, so none may be secret. */
export type ScriptInputs<Input extends string> = Readonly<Record<Input, string | number | boolean | undefined>>;

/** The script's text, after a line that sets its inputs. */
export function scriptText<Input extends string>(
  { text, inputs }: ShellScript<Input>,
  values: ScriptInputs<NoInfer<Input>>,
): string {
  const assignments = inputs.map((name) => {
    if (!(name in values)) throw new Error(`A script was not given its input ${name}`);
    const value = values[name] ?? false;
    return `${name}=${quote(typeof value === "boolean" ? (value ? "yes" : "") : String(value))}`;
  });
  return `${assignments.join(" ")}\n${text}`;
}

export function scriptCommand<Input extends string>(
  script: ShellScript<Input>,
  values: ScriptInputs<NoInfer<Input>>,
  ...args: readonly string[]
): Command {
  return shellCommand(scriptText(script, values), ...args);
}
