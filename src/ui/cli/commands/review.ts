import { knownModel, knownRepository } from "../../../app/new-ticket.ts";
import { reviewBranch } from "../../../app/review.ts";
import { describeFinding, isAtLeast } from "../../../domain/round.ts";
import { printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import type { Handler } from "../command.ts";
import { currentRepository } from "../current-repository.ts";
import { withCrew } from "../session.ts";
import { untilInterrupted } from "../signals.ts";

export const review: Handler<{ repo?: string; agent?: string; json?: boolean }> = (
  [branch = ""],
  { repo, agent, json },
) =>
  withCrew({ quiet: true }, async (crew) => {
    const { config } = crew;
    const { knownRepositories } = config.workspace;
    const here = knownRepositories.length === 1 ? knownRepositories[0] : currentRepository(config.workspace);
    const repository = knownRepository(repo ?? "", repo === undefined ? here : undefined, config);
    process.stderr.write(`Reviewing ${repository}. This takes a few minutes.\n`);
    const verdict = await withProgress("Reviewing", () =>
      reviewBranch(crew, repository, branch, agent && knownModel(agent, config), untilInterrupted()),
    );
    if (json) printJson(verdict);
    else
      say(
        [verdict.summary, ...(verdict.findings.length > 0 ? verdict.findings.map(describeFinding) : ["No findings."])]
          .join("\n")
          .trim(),
      );
    return verdict.findings.some(({ severity }) => isAtLeast(severity, config.team.fixThreshold)) ? 1 : 0;
  });
