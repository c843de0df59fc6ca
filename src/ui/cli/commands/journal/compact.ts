import { stateDir } from "../../../../os/paths.ts";
import { compactJournal } from "../../../../store/journal/compact.ts";
import { parseTime } from "../../../../text/time.ts";
import type { Handler } from "../../command.ts";
import { print, toJson } from "./render.ts";

interface Options {
  olderThan?: string;
  dryRun?: boolean;
  json?: boolean;
}

export const compact: Handler<Options> = async (_, { olderThan = "30d", dryRun = false, json }) => {
  const { dropped, kept } = await compactJournal(stateDir(), { before: parseTime(olderThan), dryRun });
  const counts = `${dropped} routine ${dropped === 1 ? "entry" : "entries"}`;
  const text = dryRun ? `Would drop ${counts} and keep ${kept}.` : `Dropped ${counts} and kept ${kept}.`;
  await print(`${json ? toJson({ dropped, kept, dryRun }) : text}\n`);
  return 0;
};
