import type { Crew } from "../../../app/crew.ts";
import {
  type KeptFiles,
  listSaved,
  type Restored,
  restoreSaved,
  type SavedWork,
  savedAt,
} from "../../../app/rescue.ts";
import { MAX_NAMED_FILES } from "../../../domain/worktree.ts";
import { oneLine } from "../../../os/text.ts";
import { describeBulky, nameSome } from "../../../text/kept-files.ts";
import { age } from "../../../text/units.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { headings, table } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

function describeFiles({ directory, files, bulky, expiresAt }: KeptFiles): string {
  const where = files.length > MAX_NAMED_FILES ? ` in ${directory}` : "";
  const expiry = bulky && expiresAt ? `; ${describeBulky({ ...bulky, expiresAt: Date.parse(expiresAt) })}` : "";
  return `${nameSome(files)}${where}${expiry}`;
}

function rows(crew: Crew, { ticket, run, refs, kept }: SavedWork): string[][] {
  return [
    ...refs.map((each) => [ticket, age(savedAt(crew, run, each)), each.what, `${each.ref} in ${each.repository}`]),
    ...kept.map((each) => [ticket, age(each.time), "ignored files", describeFiles(each)]),
  ];
}

export const list: Handler<{ json?: boolean }> = ([identifier], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const found = await listSaved(crew, identifier);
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

function describe({ folder, refs, branch, files, notCopied, existed, error }: Restored, dryRun: boolean): string {
  if (existed) return `${folder} is already there, and was left as it is. Move it away to restore afresh.`;
  if (error !== undefined) return `Could not restore to ${folder}: ${error}`;
  return [
    `${dryRun ? "Would restore" : "Restored"} to ${folder}${branch ? `, on the branch ${branch}` : ""}:`,
    ...new Set(refs.map(({ what }) => what).reverse()),
    ...(files.length > 0 ? [`ignored files: ${nameSome(files)}`] : []),
    ...notCopied.slice(0, MAX_NAMED_FILES).map((path) => `not copied, since its place is taken: ${oneLine(path)}`),
    ...(notCopied.length > MAX_NAMED_FILES ? [`and ${notCopied.length - MAX_NAMED_FILES} more beside them`] : []),
  ].join("\n  ");
}

export const restore: Handler<{ ref?: string; dryRun?: boolean; json?: boolean }> = ([identifier = ""], options) =>
  withCrew({ quiet: true }, async (crew) => {
    const { ref, dryRun = false, json } = options;
    const folders = await withProgress("Restoring", () => restoreSaved(crew, identifier, ref, dryRun));
    if (json) printJson(folders);
    else for (const each of folders) say(describe(each, dryRun));
    return folders.some(({ error }) => error !== undefined) ? 1 : 0;
  });
