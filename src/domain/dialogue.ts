import { badInput } from "./errors.ts";

export interface Choice {
  value: string;
  label?: string;
  hint?: string;
}

export interface Question<Answer> {
  message: string;
  /** What answers it on the command line. */
  flag: string;
  /** Enter takes it, and so does `--yes`. */
  proposal?: Answer;
  /** The proposal is so plainly right that a script need not confirm it. */
  obvious?: boolean;
}

export interface InitEvent {
  event: "found" | "warning" | "planned" | "done" | "config" | "checking" | "checks" | "tried" | "next" | "error";
  /** For a person. */
  message: string;
  [detail: string]: unknown;
}

/** Where answers come from when no flag gave them, and where progress goes. */
export interface Dialogue {
  /** Whether a person is there to try again. */
  readonly attended: boolean;
  select(question: Question<string>, choices: Choice[]): Promise<string>;
  selectMany(question: Question<string[]>, choices: Choice[]): Promise<string[]>;
  confirm(question: Question<boolean>): Promise<boolean>;
  text(question: Question<string>): Promise<string>;
  secret(question: Question<string>): Promise<string>;
  /** `shown` is the message, already made safe for a terminal, and perhaps coloured. */
  tell(event: InitEvent, shown?: string): void;
}

export function listed(choices: readonly Choice[]): string {
  return choices.map(({ value }) => value).join(", ");
}

/** The choice that a flag named, by value or label, or else the answer to the question. */
export async function choose(
  dialogue: Dialogue,
  given: string | undefined,
  question: Question<string>,
  choices: Choice[],
): Promise<string> {
  if (given === undefined) return dialogue.select(question, choices);
  const wanted = given.trim().toLowerCase();
  const [match, ...others] = choices.filter(({ value, label }) =>
    [value, label].some((name) => name?.trim().toLowerCase() === wanted),
  );
  if (match && others.length === 0) return match.value;
  throw badInput(
    `${question.flag.split(" ")[0]} ${given} ${match ? "is ambiguous" : "is not a choice"}`,
    `Give one of: ${listed(match ? [match, ...others] : choices)}.`,
  );
}
