import * as journal from "../../../../app/journal.ts";
import { badInput } from "../../../../domain/errors.ts";
import { PRIORITIES, type Priority } from "../../../../domain/journal-filter.ts";
import { stateDir } from "../../../../os/paths.ts";
import { inert } from "../../../../os/text.ts";
import { parseTime } from "../../../../text/time.ts";
import { toJson } from "../../../terminal/output.ts";
import type { Handler } from "../../command.ts";
import { print } from "./render.ts";

interface Options {
  mark?: Priority;
  reason?: string;
  olderThan?: string;
  dryRun?: boolean;
  json?: boolean;
}

export const priority: Handler<Options> = async ([id = ""], { mark, reason, dryRun = false }) => {
  if (mark === undefined) {
    throw badInput("--mark is missing", `Use one of: ${PRIORITIES.join(", ")}.`);
  }
  const sequence = journal.parseWholeNumber("An entry's id", id);
  await journal.setPriority(stateDir(), { sequence, priority: mark, reason }, dryRun);
  await print(`${dryRun ? "Would mark" : "Marked"} entry ${sequence} ${mark}.\n`);
};

function describe({ entries, compacted, tornBytes, damage }: journal.Verification): string {
  if (damage !== undefined) return `The journal does not verify. ${inert(journal.describeDamage(damage))}`;
  const dropped = compacted === 0 ? "" : `, ${compacted} compacted away`;
  const torn = `\nA crash left an unfinished last line of ${tornBytes} bytes. The next append removes it.`;
  return `The journal is intact: ${entries} ${entries === 1 ? "entry" : "entries"}${dropped}.${tornBytes === 0 ? "" : torn}`;
}

export const verify: Handler<Options> = async (_, options) => {
  const result = await journal.verifyJournal(stateDir());
  await print(`${options.json ? toJson(result, 2) : describe(result)}\n`);
  return result.ok ? 0 : 1;
};

export const compact: Handler<Options> = async (_, { olderThan = "30d", dryRun = false, json }) => {
  const { dropped, kept } = await journal.compactJournal(stateDir(), { before: parseTime(olderThan), dryRun });
  const counts = `${dropped} routine ${dropped === 1 ? "entry" : "entries"}`;
  const text = dryRun ? `Would drop ${counts} and keep ${kept}.` : `Dropped ${counts} and kept ${kept}.`;
  await print(`${json ? toJson({ dropped, kept, dryRun }) : text}\n`);
};
