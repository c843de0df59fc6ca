import { CrewError } from "../../../../domain/errors.ts";
import type { RankedEntry } from "../../../../domain/journal-filter.ts";
import { stateDir } from "../../../../os/paths.ts";
import { inert, oneLine } from "../../../../os/text.ts";
import { parseWholeNumber } from "../../../../store/journal/parse-filter.ts";
import { requireEntry } from "../../../../store/journal/query.ts";
import type { Handler } from "../../command.ts";
import { chosenFormat, type Format, type FormatOptions, print, toJson, toYaml } from "./render.ts";

function promptOf({ sequence, payload }: RankedEntry): string {
  if (typeof payload?.prompt === "string") return payload.prompt;
  throw new CrewError(`Entry ${sequence} holds no prompt`, {
    kind: "input",
    remedy: "`crew journal --type agent.launched` lists entries that do.",
  });
}

function describe({ payload, ...fields }: RankedEntry): string {
  const lines = Object.entries(fields)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => `${name.padEnd(10)}${oneLine(String(value))}\n`);
  return lines.join("") + (payload === undefined ? "" : `${"payload".padEnd(10)}${toJson(payload, 2)}\n`);
}

async function render(entry: RankedEntry, format: Format, promptOnly: boolean): Promise<string> {
  if (format === "text") {
    if (!promptOnly) return describe(entry);
    return process.stdout.isTTY ? `${inert(promptOf(entry)).trimEnd()}\n` : promptOf(entry);
  }
  const value = promptOnly ? { prompt: promptOf(entry) } : entry;
  return format === "yaml" ? toYaml(value) : `${toJson(value, format === "json" ? 2 : 0)}\n`;
}

export const get: Handler<FormatOptions & { prompt?: boolean }> = async ([id = ""], options) => {
  const entry = await requireEntry(stateDir(), parseWholeNumber("An entry's id", id));
  await print(await render(entry, chosenFormat(options), options.prompt === true));
  return 0;
};
