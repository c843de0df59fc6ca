import type { Command } from "commander";
import { parse } from "shell-quote";
import { describe, expect, test } from "vitest";
import type { Screens } from "../../src/app/watch/display.ts";
import { COMMAND_GROUPS } from "../../src/ui/cli/catalog.ts";
import type { CommandSpec } from "../../src/ui/cli/command.ts";
import { buildProgram } from "../../src/ui/cli/program.ts";
import { useMachine } from "../support/use-machine.ts";

/** These need --json. Every other command is taken to change something, and needs --dry-run. */
const READING = [
  ...["status", "diff", "review", "logs", "usage", "doctor", "service status", "rescue list"],
  ...["inbox", "watch", "remote sessions", "remote ps", "repos", "repos list", "repos check", "whoami"],
  ...["journal", "journal get", "journal count", "journal verify"],
];

const EXCEPTIONS: Record<string, string> = {
  attach: "hands over the terminal",
  "remote attach": "hands over the terminal",
  ui: "serves a page until Ctrl-C",
  demo: "works only in a scratch folder of its own",
  "completions bash": "prints a script",
  "completions zsh": "prints a script",
  "completions fish": "prints a script",
};

function walk(specs: readonly CommandSpec[], parents: string[] = []): [string, CommandSpec][] {
  return specs.flatMap((spec) => {
    const path = [...parents, spec.usage.split(" ")[0]];
    return [[path.join(" "), spec], ...walk(spec.subcommands ?? [], path)];
  });
}

const COMMANDS = walk(Object.values(COMMAND_GROUPS).flat());

/** Parses as the real program does, but runs nothing. */
async function dryParse(words: string[]) {
  const result = { ran: undefined as string | undefined, output: "", error: undefined as string | undefined };
  const write = (text: string) => {
    result.output += text;
  };
  function disarm(command: Command, path: string[]) {
    command.configureOutput({
      writeOut: write,
      writeErr: write,
      getOutHelpWidth: () => 80,
      getOutHasColors: () => false,
    });
    if (COMMANDS.some(([name, { load }]) => name === path.join(" ") && load)) {
      command.action(() => {
        result.ran = path.join(" ");
      });
    }
    for (const child of command.commands) disarm(child, [...path, child.name()]);
  }
  const program = await buildProgram({} as Screens, words[0]);
  disarm(program, []);
  await program.parseAsync(words, { from: "user" }).catch((error) => {
    if (error.exitCode !== 0) result.error = error.message;
  });
  return result;
}

/** The arguments of `crew` in a shell line, which may have a pipe before it or a redirection after. */
function argumentsIn(example: string) {
  const tokens = parse(example);
  const rest = tokens.slice(tokens.indexOf("crew") + 1);
  const end = rest.findIndex((token) => typeof token !== "string");
  return rest.slice(0, end === -1 ? undefined : end) as string[];
}

const tooWide = (help: string) => help.split("\n").filter((line) => line.length > 80);

describe.each(COMMANDS)("crew %s", (name, spec) => {
  test("has help that fits 80 columns, with a lower-case summary and an example that parses", async () => {
    const { output } = await dryParse([...name.split(" "), "--help"]);
    expect(output).toContain(`Example:\n  ${spec.example}`);
    expect(tooWide(output)).toEqual([]);
    expect.soft(spec.summary).toMatch(/^[a-z].*[^.]$/);
    expect(await dryParse(argumentsIn(spec.example))).toMatchObject({
      error: undefined,
      ran: expect.stringMatching(new RegExp(`^${name}\\b`)),
    });
  });

  if (spec.load === undefined || name in EXCEPTIONS) return;
  const flag = READING.includes(name) ? "--json" : "--dry-run";
  test(`takes ${flag}`, () => {
    expect(spec.options?.map(({ flags }) => flags) ?? [], "or list it in READING, if it changes nothing").toContain(
      flag,
    );
  });
});

test("the lists above name only commands that exist", () => {
  const names = COMMANDS.map(([name]) => name);
  expect([...READING, ...Object.keys(EXCEPTIONS)].filter((name) => !names.includes(name))).toEqual([]);
});

test("the built crew's help fits 80 columns, lists every command, and begins with the everyday ones", async () => {
  const { stdout, exitCode } = await useMachine().crew("--help");
  const listed = stdout.match(/(?<=^ {2})[a-z]\S*/gm);
  expect([exitCode, tooWide(stdout)]).toEqual([0, []]);
  expect(listed).toEqual(COMMANDS.map(([name]) => name).filter((name) => !name.includes(" ")));
  expect(stdout).toMatch(/Every day:\n {2}run .*\n( {4}.*\n)* {2}status /);
});
