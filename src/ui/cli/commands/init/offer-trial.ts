import { hasSomethingToTry, tryRepository } from "../../../../app/repos/try.ts";
import type { Dialogue } from "../../../../domain/dialogue.ts";
import { LOCAL_HOST } from "../../../../domain/host.ts";
import { renderChecks } from "../../../terminal/checks.ts";
import { withProgress } from "../../../terminal/progress.ts";
import { withCrew } from "../../session.ts";
import { untilInterrupted } from "../../signals.ts";

/** It can take minutes, so a script has to ask for it. Says whether all passed, or undefined if nothing was tried. */
export async function offerTrial(dialogue: Dialogue, asked: boolean | undefined): Promise<boolean | undefined> {
  if (!asked && !dialogue.attended) return undefined;
  return withCrew({ quiet: true }, async (crew) => {
    const known = crew.config.workspace.knownRepositories;
    const worthIt = await Promise.all(known.map((repository) => asked || hasSomethingToTry(crew, repository)));
    const repositories = known.filter((_, index) => worthIt[index]);
    if (repositories.length === 0) return undefined;
    const message = `Try the install and gates of ${repositories.join(", ")} now? It can take a few minutes.`;
    // The config is written by now, so Ctrl-C at the question only says no.
    if (!asked && !(await dialogue.confirm({ message, flag: "--try", proposal: true }).catch(() => false)))
      return undefined;
    const stop = untilInterrupted();
    let allPassed = true;
    for (const repository of repositories) {
      const trial = await withProgress(`Trying ${repository}`, () => tryRepository(crew, repository, LOCAL_HOST, stop));
      const heading = `The install and gates of ${repository}`;
      dialogue.tell({ event: "tried", message: heading, ...trial }, `${heading}\n${renderChecks(trial.checks)}`);
      allPassed &&= trial.ok;
    }
    return allPassed;
  });
}
