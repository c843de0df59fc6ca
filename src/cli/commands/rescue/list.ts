import { localHost } from "../../../adapters/hosts/local.ts";
import type { Crew } from "../../../engine/crew.ts";
import { isAbout, type SavedRef, type SavedWork, savedWork } from "../../../engine/rescue/saved.ts";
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

function rows(crew: Crew, { ticket, run, refs, kept }: SavedWork): string[][] {
  // A ref has the date of the commit under it, which may be far older than the cleanup.
  const cleanups = crew.runs.finished(run);
  const savedAge = ({ ref, time }: SavedRef): string => {
    const cleanup = cleanups.findLast(({ removal }) => removal?.saved.some((each) => each.ref === ref));
    return age(cleanup ? new Date(cleanup.since).toISOString() : time);
  };
  return [
    ...refs.map((saved) => [ticket, savedAge(saved), saved.what, `${saved.ref} in ${saved.repository}`]),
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
      print(
        table([headings("TICKET", "AGE", "WHAT", "WHERE"), ...found.flatMap((work) => rows(crew, work))]).join("\n"),
      );
      say(`\n\`crew rescue restore ${found.length === 1 ? found[0]?.ticket : "<ID>"}\` checks it out in a new folder.`);
    }
    return 0;
  });
