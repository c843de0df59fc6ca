import { checkoutOf } from "../../../../domain/run.ts";
import { MAX_NAMED_FILES } from "../../../../domain/worktree.ts";
import type { Crew } from "../../../../engine/crew.ts";
import { isAbout, type KeptFiles, type SavedRef, type SavedWork, savedWork } from "../../../../engine/rescue/saved.ts";
import { describeBulky, nameSome } from "../../../../engine/rescue/wording.ts";
import { age } from "../../../../text/units.ts";
import { localHost } from "../../../../wiring.ts";
import { print, printJson, say } from "../../../terminal/output.ts";
import { headings, table } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

function describeFiles({ directory, files, bulky, expiresAt }: KeptFiles): string {
  const where = files.length > MAX_NAMED_FILES ? ` in ${directory}` : "";
  const expiry = bulky && expiresAt ? `; ${describeBulky({ ...bulky, expiresAt: Date.parse(expiresAt) })}` : "";
  return `${nameSome(files)}${where}${expiry}`;
}

function rows(crew: Crew, { ticket, run, refs, kept }: SavedWork): string[][] {
  // A ref has the date of the commit under it, which may be far older than the cleanup.
  const cleanups = crew.runs.finished(run);
  const savedAge = ({ ref, time }: SavedRef): string => {
    const cleanup = cleanups.findLast((past) => checkoutOf(past).removal?.saved.some((each) => each.ref === ref));
    return age(cleanup ? new Date(cleanup.since).toISOString() : time);
  };
  return [
    ...refs.map((saved) => [ticket, savedAge(saved), saved.what, `${saved.ref} in ${saved.repository}`]),
    ...kept.map((each) => [ticket, age(each.time), "ignored files", describeFiles(each)]),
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
