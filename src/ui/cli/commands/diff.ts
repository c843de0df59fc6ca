import { runDiff } from "../../../app/diff.ts";
import { requireRun } from "../../../app/runs.ts";
import { CrewError } from "../../../domain/errors.ts";
import { spellHidden } from "../../../os/hidden-characters.ts";
import { inert } from "../../../os/text.ts";
import { printJson } from "../../terminal/output.ts";
import { type Style, styled } from "../../terminal/style.ts";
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

export const diff: Handler<{ json?: boolean }> = ([identifier = ""], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const change = await runDiff(crew, requireRun(crew, identifier));
    if (json) return void printJson(change);
    process.stdout.write(process.stdout.isTTY ? forTerminal(change.text) : change.text);
    for (const mark of change.masked)
      process.stderr.write(`${inert(mark)} stands for a secret that the commits hold.\n`);
    if (!change.cut) return 0;
    const remedy = `\`git diff ${change.from} ${change.commit}\` in the clone shows all of it.`;
    throw new CrewError("The change is over 10 MB, so that was only its start", { remedy });
  });
