import type { JournalFilter, RankedEntry } from "../../../../domain/journal-filter.ts";
import { stateDir } from "../../../../os/paths.ts";
import { type FilterText, parseFilter, parseWholeNumber } from "../../../../store/journal/parse-filter.ts";
import { followEntries, lastSequence, newestFirst, queryEntries } from "../../../../store/journal/query.ts";
import { parseTime } from "../../../../text/time.ts";
import type { Handler } from "../../command.ts";
import { chosenFormat, type Format, type FormatOptions, print, toJson, toTextLine, toYaml } from "./render.ts";

const DEFAULT_LINES = "50";

interface Options extends FilterText, FormatOptions {
  lines?: string;
  follow?: boolean;
}

async function* recentThenNew(filter: JournalFilter, limit: number): AsyncGenerator<RankedEntry> {
  // Asked first: whatever arrives during the query is then either in its answer or still to come.
  const last = await lastSequence(stateDir());
  const recent = await queryEntries(stateDir(), filter, limit);
  yield* recent.toReversed();
  yield* followEntries(stateDir(), { after: Math.max(last, recent[0]?.sequence ?? 0), filter });
}

async function render(entry: RankedEntry, format: Format, isFirst: boolean): Promise<string> {
  if (format === "yaml") return toYaml([entry]);
  if (format === "json") return `${isFirst ? "[" : ","}\n  ${toJson(entry)}`;
  return `${format === "text" ? toTextLine(entry) : toJson(entry)}\n`;
}

export const list: Handler<Options> = async (_, options) => {
  const filter = parseFilter(options, parseTime);
  const limit = options.lines === "all" ? Infinity : parseWholeNumber("--lines", options.lines ?? DEFAULT_LINES);
  // An array that never ends could not be parsed.
  const format = options.follow && chosenFormat(options) === "json" ? "ndjson" : chosenFormat(options);
  let shown = 0;
  for await (const entry of options.follow ? recentThenNew(filter, limit) : newestFirst(stateDir(), filter, limit)) {
    await print(await render(entry, format, shown++ === 0));
  }
  if (shown > 0 && format === "json") await print("\n]\n");
  if (shown === 0 && (format === "json" || format === "yaml")) await print("[]\n");
  if (shown === 0 && format === "text") process.stderr.write("No entries.\n");
  return 0;
};
