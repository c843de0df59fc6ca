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
