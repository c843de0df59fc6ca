import { allPass, type Check, failure, trying } from "../../../domain/check.ts";
import { explain } from "../../../domain/errors.ts";
import type { SetupContext } from "../../../domain/tracker-kind.ts";
import { readIfPresent } from "../../../os/files.ts";
import { readViewer } from "./account.ts";
import { LinearClient } from "./client.ts";
import { missingLabels } from "./labels.ts";
import type { LinearConfig } from "./options.ts";
import { readProject } from "./project.ts";
import { findState, missingStatus, type Team, teamProblem } from "./statuses.ts";

type Models = () => Promise<string[]>;

function checkTeam(team: Team, statuses: LinearConfig["statuses"]): Check {
  const name = `Linear statuses (${team.key})`;
  const problem = teamProblem(team, statuses);
  if (problem) return failure(name, problem);
  if (findState(team, statuses.inReview)) {
    const detail = [statuses.todo, statuses.inProgress, statuses.inReview, statuses.done].join(", ");
    return { name, result: "pass", detail };
  }
  const { message, remedy = "" } = missingStatus([team], "inReview", statuses);
  return { name, result: "warn", detail: `${message}, so tickets in review stay in progress`, remedy };
}

async function checkProject(client: LinearClient, config: LinearConfig): Promise<Check[]> {
  const { name, teams } = await readProject(client, config);
  const checks: Check[] = [
    { name: "Linear project", result: "pass", detail: name },
    ...teams.map((team) => checkTeam(team, config.statuses)),
  ];
  const unknown = config.statuses.terminal?.filter((each) => !teams.some((team) => findState(team, each))) ?? [];
  if (unknown.length === 0) return checks;
  const detail = `No team has the status ${unknown.join(", ")}`;
  return [...checks, { name: "Linear statuses", result: "warn", detail, remedy: "Correct linear.statuses.terminal." }];
}

async function checkLabels(client: LinearClient, config: LinearConfig, models: Models): Promise<Check> {
  const name = "Linear labels";
  const missing = await missingLabels(client, await models(), (await readProject(client, config)).teams);
  if (missing.length === 0) return { name, result: "pass", detail: "one for each installed agent" };
  return { name, result: "warn", detail: `${missing.join(", ")} missing`, remedy: "Run: crew doctor --fix" };
}

/** Even with the key in the variable, a crew reads the file, to mask what it holds. */
function checkKeyFile(path: string | undefined): Check[] {
  try {
    if (path !== undefined) readIfPresent(path);
    return [];
  } catch (error) {
    const remedy = "Set linear.apiKeyFile to a file of your own that holds the key.";
    return [{ name: "Linear key file", result: "fail", detail: `${path} cannot be read: ${explain(error)}`, remedy }];
  }
}

export async function check(
  { options, env }: SetupContext<LinearConfig>,
  models: Models,
  offline: boolean,
): Promise<Check[]> {
  const name = "Linear key";
  const account = await trying(name, async () => {
    const client = new LinearClient(options, env);
    if (offline) return { name, result: "pass", detail: `found in ${client.key.source}` };
    const viewer = await readViewer(client);
    const project = await trying("Linear project", () => checkProject(client, options));
    const labels = allPass(project) ? await trying("Linear labels", () => checkLabels(client, options, models)) : [];
    const detail = `${viewer.name} in ${viewer.workspace}, from ${viewer.keySource}`;
    return [{ name, result: "pass", detail }, ...project, ...labels];
  });
  return [...checkKeyFile(options.apiKeyFile), ...account];
}
