import type { Candidate } from "../../../../app/known-tickets.ts";
import type { CommandSpec, OptionSpec } from "../../command.ts";

/** What may be typed at the cursor. */
export interface Position {
  /** The command and its subcommands so far. */
  path: string[];
  /** What has been typed of the word. */
  prefix: string;
  /** From the catalog. */
  words: Candidate[];
  /** The placeholder of the argument or option value that goes here, such as `ID`. */
  wants?: string;
}

type Level = Pick<CommandSpec, "usage" | "options" | "subcommands">;

const HELP: OptionSpec = { flags: "-h, --help", help: "show help" };
const VERSION: OptionSpec = { flags: "-V, --version", help: "print the version" };

const nameOf = ({ usage }: Level): string => usage.split(" ")[0] ?? "";
const flagsOf = ({ flags }: OptionSpec): string[] => flags.match(/(?<=^|\s)-[\w-]+/g) ?? [];
const placeholders = (text: string): string[] => text.match(/(?<=[<[])[^>\]]+/g) ?? [];

function choicesOf(option: OptionSpec): Pick<Position, "words" | "wants"> {
  if (option.choices === undefined) return { words: [], wants: placeholders(option.flags)[0] };
  return { words: option.choices.map((value) => ({ value, help: "" })) };
}

/** `typed` is the words after `crew`; the last is the one at the cursor, and may be empty. */
export function positionOf(commands: readonly CommandSpec[], typed: readonly string[]): Position {
  // bash makes three words of `--by=day`, and the other shells one.
  const words = typed.flatMap((word, index) => {
    if (word === "=" && typed[index - 1]?.startsWith("--")) return index === typed.length - 1 ? [""] : [];
    return /^(--[\w-]+)=(.*)$/s.exec(word)?.slice(1) ?? [word];
  });
  const prefix = words.pop() ?? "";
  const path: string[] = [];
  const used = new Set<OptionSpec>();
  let level: Level = { usage: "crew", options: [VERSION], subcommands: commands };
  let awaiting: OptionSpec | undefined;
  let argumentCount = 0;
  for (const word of words) {
    const option = level.options?.find((each) => flagsOf(each).includes(word));
    const subcommand = argumentCount === 0 ? level.subcommands?.find((each) => nameOf(each) === word) : undefined;
    if (awaiting !== undefined && !word.startsWith("-")) awaiting = undefined;
    else if (option !== undefined) {
      used.add(option);
      awaiting = placeholders(option.flags).length > 0 ? option : undefined;
    } else if (subcommand !== undefined) {
      level = subcommand;
      path.push(word);
    } else if (!word.startsWith("-")) argumentCount += 1;
  }

  if (awaiting !== undefined && !prefix.startsWith("-")) return { path, prefix, ...choicesOf(awaiting) };
  const subcommands = argumentCount === 0 ? (level.subcommands ?? []) : [];
  const names = placeholders(level.usage);
  const wants = (names[argumentCount] ?? names.find((name) => name.endsWith("...")))?.replace("...", "");
  const takesMore = subcommands.length > 0 || wants !== undefined;
  if (takesMore && !prefix.startsWith("-")) {
    return { path, prefix, wants, words: subcommands.map((each) => ({ value: nameOf(each), help: each.summary })) };
  }
  const options = [...(level.options ?? []), HELP].filter((each) => each.repeatable || !used.has(each));
  return { path, prefix, words: options.map((each) => ({ value: flagsOf(each).at(-1) ?? "", help: each.help })) };
}
