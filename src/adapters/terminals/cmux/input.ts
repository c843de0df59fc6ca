import type { Host } from "../../../domain/host.ts";
import { scriptText, shellLine } from "../../../os/shell.ts";
import { octalEscaped } from "../common/text.ts";
import { cmux, cmuxFailure, cmuxOrThrow, isUnknownVerb } from "./client.ts";
import launcher from "./sh/launcher.sh";
import recording from "./sh/record.sh";

export const launcherScript = (script: string): string => scriptText(launcher, { script });

export function record(recorded: string, recorder: readonly string[]): string {
  return scriptText(recording, {
    recorded,
    run_recorded: shellLine(["/bin/sh", recorded]),
    recorder: shellLine(recorder),
  });
}

/** One line that sh, zsh, fish and csh read alike, and that has no backslash which cmux would take for a key. */
export function typedCommand(launcher: string): string {
  const escaped = octalEscaped(launcher);
  return escaped === launcher ? `exec /bin/sh ${launcher}` : `exec /bin/sh -c 'exec /bin/sh "$(printf "${escaped}")"'`;
}

/** `send` has no way to escape `\n`, `\r` or `\t`, so each is cut in two. Pieces also stay short enough for argv. */
function sendablePieces(text: string): string[] {
  return text.split(/(?<=\\)(?=[nrt\\])/).flatMap((piece) => piece.match(/.{1,8000}/gsu) ?? []);
}

export async function deliver(host: Host, workspace: string, typed: string, pasted: string): Promise<void> {
  const action = "send a message";
  const target = ["--workspace", workspace];
  // Newer builds refuse this first write when a dialog or a person's draft is in the way.
  if (typed) await cmuxOrThrow(host, action, ["send", ...target, "--", typed.replaceAll("\\", "/")]);
  if (pasted) {
    // The lead now counts as a draft.
    const result = await cmux(host, ["paste", ...target, ...(typed ? ["--force"] : [])], pasted);
    if (isUnknownVerb(result)) {
      for (const piece of sendablePieces(`\x1b[200~${pasted}\x1b[201~`)) {
        await cmuxOrThrow(host, action, ["send", ...target, "--", piece]);
      }
    } else if (result.exitCode !== 0) throw cmuxFailure(action, result);
  }
  await cmuxOrThrow(host, action, ["send-key", ...target, "enter"]);
}
