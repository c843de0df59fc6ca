import type { FailingCheck, ReviewComment } from "../domain/forge.ts";
import { describeFinding, type GateResult, type Verdict } from "../domain/round.ts";
import type { Base } from "../domain/worktree.ts";
import { differenceParts } from "./difference.ts";
import { fenced } from "./fence.ts";

const MAX_OUTPUT = 8000;
const THEN = "Commit the fix on this branch, then end your turn. Do not push.";
const CLEAN = "Gates run on a clean checkout of your commit, without the ignored files of your worktree or your HOME.";

export function uncommittedMessage(status: readonly string[]): string {
  const ask =
    "Commit what belongs to the change, and delete or ignore the rest. Only commits are checked and delivered.";
  return `The worktree has uncommitted changes. ${ask}\n\n${fenced(status.join("\n"))}`;
}

function inheritedNote({ difference }: GateResult): string {
  const lead = " It fails without your change too";
  if (!difference?.onlyHere.length) return `${lead}: fix it if that is simple, or else leave it.`;
  return `${lead}, but not in the same way. Fix whatever your change has added; the rest you may leave.`;
}

export function gatesMessage(gates: readonly GateResult[], isInherited: (gate: GateResult) => boolean): string {
  const sections = gates.flatMap((gate) => {
    const { name, command, ending, output } = gate;
    return [
      `The gate "${name}" failed (${ending}).${isInherited(gate) ? inheritedNote(gate) : ""}`,
      ...differenceParts(gate).map(([heading, lines]) => `${heading}:\n\n${fenced(lines, MAX_OUTPUT)}`),
      fenced(`$ ${command}\n${output}`, MAX_OUTPUT + command.length + 3),
    ];
  });
  return [...sections, `${CLEAN} Fix the cause; do not weaken the checks. ${THEN}`].join("\n\n");
}

export function findingsMessage(verdicts: readonly Verdict[]): string {
  const sections = verdicts.map(
    ({ role, findings }) =>
      `The ${role} found:\n${findings.map((finding) => `- ${describeFinding(finding)}`).join("\n")}`,
  );
  return [...sections, THEN].join("\n\n");
}

export function checkSection({ name, summary }: FailingCheck, log: string | undefined): string {
  return `The check "${name}" fails on the pull request.\n\n${fenced(log ?? (summary || "It gave no output."), MAX_OUTPUT)}`;
}

export function commentSection({ author, path, line, text }: ReviewComment): string {
  const place = path === undefined ? "" : ` on ${path}${line === undefined ? "" : `:${line}`}`;
  return `${author} commented${place}:\n\n${text}`;
}

export function conflictSection({ branch, commit }: Base): string {
  return `The pull request conflicts with ${branch}. Run \`git merge ${commit}\`, which is its tip, and resolve the conflicts.`;
}

export function feedbackMessage(sections: readonly string[]): string {
  return [...sections, `Where no change is needed, say why. Otherwise: ${THEN}`].join("\n\n");
}
