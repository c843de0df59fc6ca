import { localHost } from "../../../adapters/hosts/local.ts";
import { isAbout, type SavedWork, savedWork } from "../../../engine/rescue/saved.ts";
import type { Handler } from "../../command.ts";
import { print, printJson, say } from "../../output.ts";
import { headings, table } from "../../render/table.ts";
import { age } from "../../render/units.ts";
import { withCrew } from "../../session.ts";

const FILES_NAMED = 5;

export function nameSome(files: readonly string[]): string {
  const more = files.length - FILES_NAMED;
  return `${files.slice(0, FILES_NAMED).join(", ")}${more > 0 ? ` and ${more} more` : ""}`;
}

function rows({ ticket, refs, kept }: SavedWork): string[][] {
  return [
    ...refs.map(({ what, time, repository, ref }) => [ticket, age(time), what, `${ref} in ${repository}`]),
    ...kept.map(({ time, files }) => [ticket, age(time), "ignored files", nameSome(files)]),
  ];
}

export const list: Handler<{ json?: boolean }> = ([identifier], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const all = await savedWork(crew, localHost());
    const found = all.filter((work) => identifier === undefined || isAbout(work, identifier));
    if (json) printJson(found);
    else if (found.length === 0) say(`Nothing is saved${identifier === undefined ? "" : ` for ${identifier}`}.`);
    else {
      print(table([headings("TICKET", "AGE", "WHAT", "WHERE"), ...found.flatMap(rows)]).join("\n"));
      say(`\n\`crew rescue restore ${found.length === 1 ? found[0]?.ticket : "<ID>"}\` checks it out in a new folder.`);
    }
    return 0;
  });
