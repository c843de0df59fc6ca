import type { ResolvedConfig } from "../domain/config.ts";
import { badInput } from "../domain/errors.ts";
import { proseLines } from "../domain/prose.ts";
import { MAX_ROUNDS } from "../domain/roles.ts";
import { AGENT_LABEL_PREFIX } from "../domain/ticket.ts";
import type { NewTicket } from "../domain/tracker.ts";
import { matchRepository, repositoryNamed } from "../plan/repository.ts";
import { teamLine } from "../plan/rounds/team.ts";
import type { Task } from "./commands/command.ts";

const MAX_TITLE = 100;
const MAX_TASK = 200_000;
const UNCLEAR = "It is not clear which repository is meant";

export function knownModel(name: string, { models }: ResolvedConfig, others: readonly string[] = []): string {
  const names = [...Object.keys(models.definitions), ...others];
  if (names.includes(name.toLowerCase())) return name.toLowerCase();
  throw badInput(`There is no model ${name}`, `Use one of ${names.join(", ")}.`);
}

/** The repository that a person chose by name, or else `fallback`. */
export function knownRepository(name: string, fallback: string | undefined, { workspace }: ResolvedConfig): string {
  const known = repositoryNamed(name, workspace.knownRepositories) ?? fallback;
  if (known !== undefined) return known;
  throw badInput(UNCLEAR, `Name one of ${workspace.knownRepositories.join(", ")} with --repo.`);
}

function repositoryOf(task: Task, config: ResolvedConfig): string {
  if (task.repository) return knownRepository(task.repository, undefined, config);
  const { knownRepositories } = config.workspace;
  const fallback = knownRepositories.length === 1 ? knownRepositories[0] : task.fallbackRepository;
  // The fallback ranks as a parent ticket does: below a name in the text, and above a mere link.
  const ancestors = fallback ? [{ identifier: "", title: "", description: "", labels: [`repo:${fallback}`] }] : [];
  const match = matchRepository({ title: "", description: task.text, labels: [], ancestors }, knownRepositories);
  if ("repository" in match) return match.repository;
  throw badInput(UNCLEAR, `${match.held} Or choose one with --repo.`);
}

/** The ticket that a task becomes. All that was asked is written on it, so any crew that takes it does the same. */
export function draftTicket(task: Task, config: ResolvedConfig): NewTicket {
  const text = task.text.trim();
  if (text === "") throw badInput("The task is empty", "Say what should be done.");
  if (text.length > MAX_TASK)
    throw badInput(`The task is over ${MAX_TASK} characters`, "Put the details in a file in the repository.");
  const { rounds, design } = task;
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds >= 1 && rounds <= MAX_ROUNDS)) {
    throw badInput("That is not a number of rounds", `Give one from 1 to ${MAX_ROUNDS}.`);
  }
  const repository = repositoryOf(task, config);
  const team = teamLine({ reviewer: task.reviewer && knownModel(task.reviewer, config), rounds, design });
  const settings = [`Repository: ${repository}`, ...(team ? [team] : [])];
  // After a code fence that is left open, the settings would be read as code.
  const endsInCode = proseLines(`${text}\n.`).at(-1) === "";
  const description = (endsInCode ? [...settings, text] : [text, ...settings]).join("\n\n");
  if ("held" in matchRepository({ title: "", description, labels: [] }, config.workspace.knownRepositories)) {
    throw badInput(`The task has a Repository line that does not name ${repository}`, "Correct or remove that line.");
  }
  const [firstLine = ""] = text.split(/\r?\n/);
  const characters = [...firstLine];
  const title = characters.length > MAX_TITLE ? `${characters.slice(0, MAX_TITLE - 1).join("")}…` : firstLine;
  return {
    title,
    description,
    labels: [AGENT_LABEL_PREFIX + knownModel(task.agent ?? config.models.default, config, ["any"])],
  };
}
