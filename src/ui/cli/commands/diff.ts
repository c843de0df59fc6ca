import { type DiffStat, runDiff, runDiffStat } from "../../../app/diff.ts";
import { requireRun } from "../../../app/runs.ts";
import { CrewError } from "../../../domain/errors.ts";
import { spellHidden } from "../../../os/hidden-characters.ts";
import { inert } from "../../../os/text.ts";
import { print, printJson } from "../../terminal/output.ts";
import { type Style, styled } from "../../terminal/style.ts";
import { describeSize } from "../../terminal/work-facts.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

function styleOf(line: string): Style | undefined {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return "bold";
  return ({ "+": "green", "-": "red", "@": "cyan" } as const)[line[0] as "+" | "-" | "@"];
}

/** Controls are shown, not dropped: a person is about to approve exactly these bytes. */
function forTerminal(diff: string): string {
  return spellHidden(diff, ["<", ">"]).replace(/^.+$/gm, (line) => styled(styleOf(line), line));
}

/** The counts come first, so that no name has to be cut to keep them in line. */
function statLines({ files, added, removed }: DiffStat): string[] {
  const width = String(files.reduce((most, file) => Math.max(most, file.added, file.removed), 10)).length + 1;
  const lines = files.map((file) => {
    const counts = file.binary
      ? "binary".padStart(2 * width + 1)
      : `${styled("green", `+${file.added}`.padStart(width))} ${styled("red", `-${file.removed}`.padStart(width))}`;
    const name = file.renamedFrom === undefined ? file.path : `${file.renamedFrom} => ${file.path}`;
    return `${counts}  ${spellHidden(name, ["<", ">"]).replaceAll("\n", "\\n")}`;
  });
  return [...lines, styled("bold", describeSize({ files: files.length, added, removed }))];
}

export const diff: Handler<{ json?: boolean; stat?: boolean }> = ([identifier = ""], { json, stat }) =>
  withCrew({ quiet: true }, async (crew) => {
    const run = requireRun(crew, identifier);
    if (stat) {
      const counted = await runDiffStat(crew, run);
      return void (json ? printJson(counted) : print(statLines(counted).join("\n")));
    }
    const change = await runDiff(crew, run);
    if (json) return void printJson(change);
    process.stdout.write(process.stdout.isTTY ? forTerminal(change.text) : change.text);
    for (const mark of change.masked)
      process.stderr.write(`${inert(mark)} stands for a secret that the commits hold.\n`);
    if (!change.cut) return 0;
    const remedy = `\`git diff ${change.from} ${change.commit}\` in the clone shows all of it.`;
    throw new CrewError("The change is over 10 MB, so that was only its start", { remedy });
  });
