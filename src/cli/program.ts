import { Command, Option } from "commander";
import packageJson from "../../package.json" with { type: "json" };
import { COMMAND_GROUPS } from "./catalog.ts";
import type { CommandSpec, OptionSpec } from "./command.ts";

function toOption(spec: OptionSpec): Option {
  const option = new Option(spec.flags, spec.help).conflicts([...(spec.conflicts ?? [])]);
  if (spec.choices) option.choices(spec.choices);
  if (spec.repeatable) option.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
  return option;
}

function addCommand(parent: Command, spec: CommandSpec): void {
  const command = parent.command(spec.usage).description(spec.summary);
  command.addHelpText("after", `\nExample:\n  ${spec.example}`);
  for (const option of spec.options ?? []) command.addOption(toOption(option));
  for (const subcommand of spec.subcommands ?? []) addCommand(command, subcommand);
  const { load } = spec;
  if (load === undefined) return;
  command.action(async () => {
    const handler = await load();
    process.exitCode = await handler(command.args, command.opts() as never);
  });
}

export function buildProgram(): Command {
  const program = new Command("crew")
    .description(packageJson.description)
    .version(packageJson.version)
    .enablePositionalOptions()
    .helpCommand(false)
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const spec of commands) addCommand(program, spec);
  }
  return program;
}
