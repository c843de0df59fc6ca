import type { Check } from "../../../domain/check.ts";
import type { LinearConfig } from "../../../domain/config.ts";
import { failedCheck } from "../common/check.ts";
import { readViewer } from "./account.ts";
import type { LinearClient } from "./client.ts";
import type { Project } from "./project.ts";
import { findState, missingStatus, type Team, teamProblem } from "./statuses.ts";

function checkTeam(team: Team, statuses: LinearConfig["statuses"]): Check {
  const name = `Linear statuses (${team.key})`;
  const problem = teamProblem(team, statuses);
  if (problem) return failedCheck(name, problem);
  if (findState(team, statuses.inReview)) {
    const detail = [statuses.todo, statuses.inProgress, statuses.inReview, statuses.done].join(", ");
    return { name, result: "pass", detail };
  }
  const { message, remedy = "" } = missingStatus([team], "inReview", statuses);
  return { name, result: "warn", detail: `${message}, so tickets in review stay in progress`, remedy };
}

export async function checkLinear(
  client: LinearClient,
  { statuses }: LinearConfig,
  readProject: () => Promise<Project>,
): Promise<Check[]> {
  const checks: Check[] = [];
  try {
    const { name, workspace, keySource } = await readViewer(client);
    checks.push({ name: "Linear key", result: "pass", detail: `${name} in ${workspace}, from ${keySource}` });
    const { name: project, teams } = await readProject();
    checks.push({ name: "Linear project", result: "pass", detail: project });
    checks.push(...teams.map((team) => checkTeam(team, statuses)));
    const unknown = statuses.terminal?.filter((each) => !teams.some((team) => findState(team, each))) ?? [];
    if (unknown.length > 0) {
      const detail = `No team has the status ${unknown.join(", ")}`;
      checks.push({ name: "Linear statuses", result: "warn", detail, remedy: "Correct linear.statuses.terminal." });
    }
  } catch (error) {
    checks.push(failedCheck(checks.length === 0 ? "Linear key" : "Linear project", error));
  }
  return checks;
}
