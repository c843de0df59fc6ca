import { type Choice, type Dialogue, listed, type Question } from "../../../../domain/dialogue.ts";
import { badInput } from "../../../../domain/errors.ts";
import { inert } from "../../../../os/text.ts";
import { print, say } from "../../../terminal/output.ts";

/** Asks nobody: a question that its flag left open is an error, unless its proposal may be taken. */
export function unattendedDialogue({ yes, json }: { yes?: boolean; json?: boolean }): Dialogue {
  async function answer<Answer>(question: Question<Answer>, choices: Choice[] = []): Promise<Answer> {
    const { message, flag, proposal, obvious } = question;
    if (proposal !== undefined && (yes || obvious)) return proposal;
    const among = choices.length > 0 ? ` (${listed(choices)})` : "";
    const taken = typeof proposal === "boolean" ? (proposal ? "yes" : "no") : proposal;
    throw badInput(
      `An answer is missing: ${message}`,
      `Give ${flag}${among}${proposal === undefined ? "" : `, or --yes to take ${taken}`}.`,
    );
  }
  return {
    attended: false,
    select: answer,
    selectMany: answer,
    confirm: answer,
    text: answer,
    secret: answer,
    tell(event, shown = inert(event.message)): void {
      if (json) say(JSON.stringify(event));
      else if (event.event !== "error") print(event.event === "warning" ? `warning: ${shown}` : shown);
    },
  };
}
