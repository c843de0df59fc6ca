import { CrewError } from "../../../../domain/errors.ts";
import { MAX_NAMED_FILES } from "../../../../domain/worktree.ts";
import { type Restored, restoreWork } from "../../../../engine/rescue/restore.ts";
import { isAbout, type SavedWork, savedWork } from "../../../../engine/rescue/saved.ts";
import { nameSome } from "../../../../engine/rescue/wording.ts";
import { oneLine } from "../../../../os/text.ts";
import { localHost } from "../../../../wiring.ts";
import { printJson, say } from "../../../terminal/output.ts";
import { withProgress } from "../../../terminal/progress.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

interface Options {
  ref?: string;
  dryRun?: boolean;
  json?: boolean;
}

function choose(all: SavedWork[], identifier: string, ref: string | undefined): SavedWork {
  const work = all.find((each) => isAbout(each, identifier));
  if (work === undefined) {
    throw new CrewError(`Nothing is saved for ${identifier}`, {
      kind: "input",
      remedy: "A cleanup saves only what the remote lacks. `crew rescue list` shows what there is.",
    });
  }
  if (ref === undefined) return work;
  const refs = work.refs.filter((each) => each.ref === ref || each.ref.endsWith(`/${ref}`));
  const kept = work.kept.filter((each) => each.refs.length === 0 || refs.some((one) => each.refs.includes(one.ref)));
  if (refs.length > 0) return { ...work, refs, kept };
  const remedy = `\`crew rescue list ${identifier}\` names its refs.`;
  throw new CrewError(`${identifier} has no saved ref ${ref}`, { kind: "input", remedy });
}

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

export const restore: Handler<Options> = ([identifier = ""], { ref, dryRun = false, json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const host = localHost();
    const work = choose(await savedWork(crew, host), identifier, ref);
    const folders = await withProgress("Restoring", () => restoreWork(crew, host, work, dryRun));
    if (json) printJson(folders);
    else for (const each of folders) say(describe(each, dryRun));
    return folders.some(({ error }) => error !== undefined) ? 1 : 0;
  });
