import { CrewError } from "../../../../domain/errors.ts";
import { PRIORITIES, type Priority } from "../../../../domain/journal-filter.ts";
import { stateDir } from "../../../../os/paths.ts";
import { redactor, secretValues } from "../../../../os/secrets.ts";
import { openJournal } from "../../../../store/journal/journal.ts";
import { markEntry, planMark } from "../../../../store/journal/mark.ts";
import { parseWholeNumber } from "../../../../store/journal/parse-filter.ts";
import type { Handler } from "../../command.ts";
import { print } from "./render.ts";

interface Options {
  mark?: Priority;
  reason?: string;
  dryRun?: boolean;
}

export const priority: Handler<Options> = async ([id = ""], options) => {
  if (options.mark === undefined) {
    throw new CrewError("--mark is missing", { kind: "input", remedy: `Use one of: ${PRIORITIES.join(", ")}.` });
  }
  const mark = { sequence: parseWholeNumber("An entry's id", id), priority: options.mark, reason: options.reason };
  const journal = openJournal(stateDir(), { redact: redactor(secretValues(process.env, [])) });
  await (options.dryRun ? planMark(stateDir(), mark) : markEntry(stateDir(), journal, mark));
  await print(`${options.dryRun ? "Would mark" : "Marked"} entry ${mark.sequence} ${mark.priority}.\n`);
  return 0;
};
