import { planTrial, type RepositoryTrial, repositoriesToTry, tryRepository } from "../../../app/repos/try.ts";
import { LOCAL_HOST } from "../../../domain/host.ts";
import { renderChecks } from "../../terminal/checks.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { styled } from "../../terminal/style.ts";
import type { Handler } from "../command.ts";
import { currentRepository } from "../current-repository.ts";
import { withCrew } from "../session.ts";
import { untilInterrupted } from "../signals.ts";

export const tryRepositories: Handler<{ runner?: string; json?: boolean; dryRun?: boolean }> = (
  [typed],
  { runner: host = LOCAL_HOST, json, dryRun },
) =>
  withCrew({ quiet: true }, async (crew) => {
    const repositories = repositoriesToTry(crew, typed ?? currentRepository(crew.config.workspace));
    if (dryRun) {
      const plans = await Promise.all(repositories.map((repository) => planTrial(crew, repository, host)));
      const planned = plans.map(({ repository, base, gates }) => ({
        repository,
        host,
        install: base.settings.install ?? null,
        gates,
      }));
      if (json) printJson({ repositories: planned });
      for (const { repository, install, gates } of json ? [] : planned) {
        const lines = Object.entries({ install: install ?? "none" }).concat(Object.entries(gates));
        say(
          [`Would run on the base of ${repository}:`, ...lines.map(([name, text]) => `  ${name}: ${text}`)].join("\n"),
        );
      }
      return 0;
    }
    const show = json ? (): void => {} : print;
    const where =
      host !== LOCAL_HOST ? `on ${host}` : crew.config.sandbox.kind === "none" ? "unconfined" : "in the sandbox";
    const stop = untilInterrupted();
    const trials: RepositoryTrial[] = [];
    for (const repository of repositories) {
      show(`${trials.length > 0 ? "\n" : ""}${styled("bold", repository)}: its install and gates, ${where}`);
      const trial = await withProgress(`Trying ${repository}`, () => tryRepository(crew, repository, host, stop));
      trials.push(trial);
      show(renderChecks(trial.checks));
    }
    const ok = trials.every((trial) => trial.ok);
    if (json) printJson({ ok, repositories: trials });
    return ok ? 0 : 1;
  });
