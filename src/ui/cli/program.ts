import { Command, Help, Option } from "commander";
import packageJson from "../../../package.json" with { type: "json" };
import type { Screens } from "../../app/watch/display.ts";
import { COMMAND_GROUPS } from "./catalog.ts";
import { type CommandSpec, type OptionSpec, withAllOptions } from "./command.ts";

function toOption(spec: OptionSpec): Option {
  const option = new Option(spec.flags, spec.help).conflicts([...(spec.conflicts ?? [])]);
  if (spec.choices) option.choices(spec.choices);
  if (spec.repeatable) option.argParser((value: string, earlier: string[] = []) => [...earlier, value]);
  return option;
}

/** An option typed before a subcommand counts for it, or is refused: it is never dropped in silence. */
function inheritedOptions(parent: Command, command: Command): object {
  const typed = parent.opts();
  const takes = (name: string): boolean => command.options.some((option) => option.attributeName() === name);
  const stray = parent.options.find((option) => option.attributeName() in typed && !takes(option.attributeName()));
  if (stray) command.error(`error: ${command.name()} does not take ${stray.long}`);
  return typed;
}

function addCommand(parent: Command, spec: CommandSpec, screens: Screens): void {
  const command = parent.command(spec.usage).description(spec.summary);
  command.addHelpText("after", `\nExample:\n  ${spec.example}`);
  for (const option of spec.options ?? []) command.addOption(toOption(option));
  for (const subcommand of spec.subcommands ?? []) addCommand(command, subcommand, screens);
  const { load } = spec;
  if (load === undefined) return;
  command.action(async () => {
    const options = { ...inheritedOptions(parent, command), ...command.opts() };
    process.exitCode = await (await load())(command.args, options as never, screens);
  });
}

/** When `typed` names a command, only that one is set up. */
export async function buildProgram(screens: Screens, typed?: string): Promise<Command> {
  const named = Object.values(COMMAND_GROUPS)
    .flat()
    .find(({ usage }) => usage.split(" ")[0] === typed);
  const program = new Command("crew")
    .description(packageJson.description)
    .version(packageJson.version)
    .enablePositionalOptions()
    .helpCommand(false)
    .configureHelp({ subcommandTerm: (command) => new Help().subcommandTerm(command).replace(" [options]", "") })
    .exitOverride();
  for (const [heading, commands] of Object.entries(COMMAND_GROUPS)) {
    program.commandsGroup(`${heading}:`);
    for (const spec of commands)
      if ((named ?? spec) === spec) addCommand(program, named ? await withAllOptions(spec) : spec, screens);
  }
  return program;
}
