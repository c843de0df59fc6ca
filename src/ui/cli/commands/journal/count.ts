import { stateDir } from "../../../../os/paths.ts";
import { type FilterText, parseFilter } from "../../../../store/journal/parse-filter.ts";
import { countEntries } from "../../../../store/journal/query.ts";
import { parseTime } from "../../../../text/time.ts";
import type { Handler } from "../../command.ts";
import { print, toJson } from "./render.ts";

export const count: Handler<FilterText & { json?: boolean }> = async (_, options) => {
  const found = await countEntries(stateDir(), parseFilter(options, parseTime));
  await print(`${options.json ? toJson({ count: found }) : found}\n`);
  return 0;
};
