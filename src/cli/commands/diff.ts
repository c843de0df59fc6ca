import { runDiff } from "../../engine/change.ts";
import { requireRun } from "../../engine/steer.ts";
import { CrewError } from "../../model/errors.ts";
import type { Handler } from "../command.ts";
import { printJson } from "../output.ts";
import { type Style, styled } from "../render/style.ts";
import { withCrew } from "../session.ts";

function styleOf(line: string): Style | undefined {
  if (/^(diff |index |--- |\+\+\+ )/.test(line)) return "bold";
  return ({ "+": "green", "-": "red", "@": "cyan" } as const)[line[0] as "+" | "-" | "@"];
}

/** Controls are shown, not dropped: a person is about to approve exactly these bytes. */
function forTerminal(diff: string): string {
  const visible = diff.replace(
    /(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu,
    (control) => `<U+${control.charCodeAt(0).toString(16).toUpperCase().padStart(4, "0")}>`,
  );
  return visible.replace(/^.+$/gm, (line) => styled(styleOf(line), line));
}

export const diff: Handler<{ json?: boolean }> = ([identifier = ""], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const change = await runDiff(crew, requireRun(crew, identifier));
    if (json) return void printJson(change);
    process.stdout.write(process.stdout.isTTY ? forTerminal(change.text) : change.text);
    if (!change.cut) return 0;
    const remedy = `\`git diff ${change.from} ${change.commit}\` in the clone shows all of it.`;
    throw new CrewError("The change is over 10 MB, so that was only its start", { remedy });
  });
