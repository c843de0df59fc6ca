import type { ResolvedConfig } from "../model/config.ts";
import { CrewError } from "../model/errors.ts";
import { MOST_ROUNDS, type TeamRequest } from "../model/round.ts";
import { AGENT_LABEL_PREFIX, type Ticket } from "../model/ticket.ts";
import type { NewTicket } from "../model/tracker.ts";
import { matchRepository } from "../plan/repository.ts";
import { teamLine } from "../plan/rounds/team.ts";
import { type Crew, record } from "./crew.ts";

const LONGEST_TITLE = 100;
const LONGEST_TASK = 200_000;

export interface Task extends TeamRequest {
  text: string;
  repository?: string;
  /** Used when neither `repository` nor the text names one. */
  fallbackRepository?: string;
  agent?: string;
}

function refuse(problem: string, remedy: string): never {
  throw new CrewError(problem, { kind: "input", remedy });
}

export function knownModel(name: string, { models }: ResolvedConfig, others: readonly string[] = []): string {
  const names = [...Object.keys(models.definitions), ...others];
  return names.includes(name.toLowerCase())
    ? name.toLowerCase()
    : refuse(`There is no model ${name}`, `Use one of ${names.join(", ")}.`);
}

export function knownRepository(text: string, fallback: string | undefined, { workspace }: ResolvedConfig): string {
  const match = matchRepository(text, workspace.knownRepositories);
  if ("repository" in match) return match.repository;
  return (
    fallback ??
    refuse(
      "It is not clear which repository is meant",
      `Name one of ${workspace.knownRepositories.join(", ")} with --repo.`,
    )
  );
}

/** The ticket that a task becomes. All that was asked is written on it, so any crew that takes it does the same. */
export function draftTicket(task: Task, config: ResolvedConfig): NewTicket {
  const text = task.text.trim();
  if (text === "") refuse("The task is empty", "Say what should be done.");
  if (text.length > LONGEST_TASK)
    refuse(`The task is over ${LONGEST_TASK} characters`, "Put the details in a file in the repository.");
  const { rounds, design } = task;
  if (rounds !== undefined && !(Number.isInteger(rounds) && rounds >= 1 && rounds <= MOST_ROUNDS)) {
    refuse("That is not a number of rounds", `Give one from 1 to ${MOST_ROUNDS}.`);
  }
  const { knownRepositories } = config.workspace;
  const fallback = knownRepositories.length === 1 ? knownRepositories[0] : task.fallbackRepository;
  const repository = task.repository
    ? knownRepository(task.repository, undefined, config)
    : knownRepository(text, fallback, config);
  const team = teamLine({ reviewer: task.reviewer && knownModel(task.reviewer, config), rounds, design });
  const description = [text, `Repository: ${repository}`, ...(team ? [team] : [])].join("\n\n");
  const read = matchRepository(description, knownRepositories);
  if (!("repository" in read) || read.repository !== repository) {
    refuse(`The task also names another repository than ${repository}`, "Reword it, so that the ticket names one.");
  }
  const [firstLine = ""] = text.split(/\r?\n/);
  const characters = [...firstLine];
  const title = characters.length > LONGEST_TITLE ? `${characters.slice(0, LONGEST_TITLE - 1).join("")}…` : firstLine;
  return {
    title,
    description,
    labels: [AGENT_LABEL_PREFIX + knownModel(task.agent ?? config.models.default, config, ["any"])],
  };
}

export async function fileTicket(crew: Crew, draft: NewTicket): Promise<Ticket> {
  const ticket = await (await crew.tracker()).create(draft);
  const summary = `filed ${ticket.url}`;
  record(crew, { type: "ticket.created", severity: "info", actor: "person", ticket: ticket.identifier, summary });
  return ticket;
}
