import * as journal from "../../../../app/journal.ts";
import { badInput } from "../../../../domain/errors.ts";
import type { RankedEntry } from "../../../../domain/journal-filter.ts";
import { stateDir } from "../../../../os/paths.ts";
import { inert } from "../../../../os/text.ts";
import { parseTime } from "../../../../text/time.ts";
import { toJson } from "../../../terminal/output.ts";
import type { Handler } from "../../command.ts";
import { print, toFields, toTextLine, toYaml } from "./render.ts";

const DEFAULT_LINES = "50";

type Format = "text" | "json" | "ndjson" | "yaml";

interface Options extends journal.FilterText {
  format?: Format;
  json?: boolean;
  lines?: string;
  follow?: boolean;
  prompt?: boolean;
}

const chosenFormat = ({ format, json }: Options): Format => (json ? "json" : (format ?? "text"));

async function renderItem(entry: RankedEntry, format: Format, isFirst: boolean): Promise<string> {
  if (format === "yaml") return toYaml([entry]);
  if (format === "json") return `${isFirst ? "[" : ","}\n  ${toJson(entry)}`;
  return `${format === "text" ? toTextLine(entry) : toJson(entry)}\n`;
}

export const list: Handler<Options> = async (_, options) => {
  const filter = journal.parseFilter(options, parseTime);
  const limit =
    options.lines === "all" ? Infinity : journal.parseWholeNumber("--lines", options.lines ?? DEFAULT_LINES);
  // An array that never ends could not be parsed.
  const format = options.follow && chosenFormat(options) === "json" ? "ndjson" : chosenFormat(options);
  let shown = 0;
  for await (const entry of (options.follow ? journal.tailEntries : journal.newestFirst)(stateDir(), filter, limit)) {
    await print(await renderItem(entry, format, shown++ === 0));
  }
  if (shown > 0 && format === "json") await print("\n]\n");
  if (shown === 0 && (format === "json" || format === "yaml")) await print("[]\n");
  if (shown === 0 && format === "text") process.stderr.write("No entries.\n");
};

function promptOf({ sequence, payload }: RankedEntry): string {
  if (typeof payload?.prompt === "string") return payload.prompt;
  throw badInput(`Entry ${sequence} holds no prompt`, "`crew journal --type agent.launched` lists entries that do.");
}

async function renderWhole(entry: RankedEntry, format: Format, promptOnly: boolean): Promise<string> {
  if (format === "text") {
    if (!promptOnly) return toFields(entry);
    return process.stdout.isTTY ? `${inert(promptOf(entry)).trimEnd()}\n` : promptOf(entry);
  }
  const value = promptOnly ? { prompt: promptOf(entry) } : entry;
  return format === "yaml" ? toYaml(value) : `${toJson(value, format === "json" ? 2 : 0)}\n`;
}

export const get: Handler<Options> = async ([id = ""], options) => {
  const entry = await journal.requireEntry(stateDir(), journal.parseWholeNumber("An entry's id", id));
  await print(await renderWhole(entry, chosenFormat(options), options.prompt === true));
};

export const count: Handler<Options> = async (_, options) => {
  const found = await journal.countEntries(stateDir(), journal.parseFilter(options, parseTime));
  await print(`${options.json ? toJson({ count: found }) : found}\n`);
};
