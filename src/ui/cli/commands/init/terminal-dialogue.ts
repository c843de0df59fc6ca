import * as clack from "@clack/prompts";
import type { Choice, Dialogue } from "../../../../domain/dialogue.ts";
import { CrewError } from "../../../../domain/errors.ts";
import { inert, oneLine } from "../../../../os/text.ts";
import { print } from "../../../terminal/output.ts";

/** A longer list is searched by typing. */
const SHORT_LIST = 10;

async function answered<Answer>(prompt: Promise<Answer | typeof clack.CANCEL_SYMBOL>): Promise<Answer> {
  const answer = await prompt;
  if (clack.isCancel(answer)) throw new CrewError("Cancelled. Nothing was written.");
  return answer;
}

/** Names come from a tracker and from the disk, so they are made safe for a terminal. */
function optionsOf(choices: Choice[]): Choice[] {
  return choices.map(({ value, label = value, hint }) => ({
    value,
    label: oneLine(label),
    hint: hint && oneLine(hint),
  }));
}

export function terminalDialogue(): Dialogue {
  clack.intro("Setting up crew. Nothing is written until the last question is answered.");
  return {
    attended: true,
    select({ message, proposal }, choices): Promise<string> {
      const prompt = { message, options: optionsOf(choices), initialValue: proposal, maxItems: SHORT_LIST };
      if (choices.length <= SHORT_LIST) return answered(clack.select(prompt));
      return answered(clack.autocomplete({ ...prompt, validate: (value) => (value ? undefined : "Nothing matches.") }));
    },
    selectMany({ message, proposal }, choices): Promise<string[]> {
      const prompt = {
        message,
        options: optionsOf(choices),
        initialValues: proposal,
        maxItems: SHORT_LIST,
        required: true,
      };
      return answered(choices.length > SHORT_LIST ? clack.autocompleteMultiselect(prompt) : clack.multiselect(prompt));
    },
    confirm: ({ message, proposal = false }) =>
      answered(clack.confirm({ message: inert(message), initialValue: proposal })),
    async text({ message, proposal }): Promise<string> {
      const validate = (value = ""): string | undefined => (value.trim() || proposal ? undefined : "Type an answer.");
      const typed = await answered(
        clack.text({ message: inert(message), placeholder: proposal, defaultValue: proposal, validate }),
      );
      return typed.trim() || (proposal ?? "");
    },
    secret: ({ message }) =>
      answered(clack.password({ message, validate: (value) => (value?.trim() ? undefined : "Paste the key.") })),
    tell({ event, message }, shown = inert(message)): void {
      if (event === "warning") clack.log.warn(shown);
      else if (event === "done") clack.log.success(shown);
      else if (event === "checks" || event === "config") clack.log.message(shown);
      else if (event === "next") {
        const [first, ...rest] = shown.split("\n");
        clack.outro(first);
        if (rest.length > 0) print(rest.join("\n"));
      } else if (event !== "error") clack.log.info(shown);
    },
  };
}
