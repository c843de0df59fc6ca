import { listProjects, type ProjectChoice } from "../../../../adapters/trackers/linear/account.ts";
import type { LinearClient } from "../../../../adapters/trackers/linear/client.ts";
import { findState, type Team } from "../../../../adapters/trackers/linear/statuses.ts";
import { CrewError } from "../../../../domain/errors.ts";
import { choose, type Dialogue } from "./dialogue.ts";
import type { InitOptions } from "./options.ts";

const NONE = "none";

/** `types` are Linear's kinds of status, the likeliest first. */
const STATUSES = [
  {
    key: "todo",
    flag: "--todo",
    usual: "Todo",
    types: ["unstarted", "backlog"],
    message: "From which status does crew take labelled tickets?",
  },
  {
    key: "inProgress",
    flag: "--in-progress",
    usual: "In Progress",
    types: ["started"],
    message: "Which status means that an agent is working?",
  },
  {
    key: "inReview",
    flag: "--in-review",
    usual: "In Review",
    types: [],
    message: "Which status means that the work is ready for review?",
  },
  { key: "done", flag: "--done", usual: "Done", types: ["completed"], message: "Which status means that it is done?" },
] as const;

export type StatusNames = Partial<Record<(typeof STATUSES)[number]["key"], string>>;

export async function askProject(
  dialogue: Dialogue,
  options: InitOptions,
  account: LinearClient,
): Promise<ProjectChoice> {
  const projects = (await listProjects(account)).sort((one, other) => one.name.localeCompare(other.name));
  const [first] = projects;
  if (first === undefined) {
    throw new CrewError("This key sees no Linear project", {
      kind: "input",
      remedy: "Create a project for crew's tickets in Linear, then run `crew init` again.",
    });
  }
  // A pasted URL, or an older slug of a renamed project, still holds its id.
  const byId = projects.find(({ slug }) => options.project?.toLowerCase().includes(slug.slice(-12)));
  const question = {
    message: "Which Linear project holds the tickets?",
    flag: "--project <name or URL>",
    proposal: projects.length === 1 ? first.slug : undefined,
  };
  const choices = projects.map(({ slug, name, teams }) => ({
    value: slug,
    label: name,
    hint: teams.map(({ key }) => key).join(", "),
  }));
  const slug = await choose(dialogue, byId?.slug ?? options.project, question, choices);
  return projects.find((project) => project.slug === slug) ?? first;
}

export async function askStatuses(dialogue: Dialogue, options: InitOptions, teams: Team[]): Promise<StatusNames> {
  let open = [
    ...new Map(teams.flatMap((team) => team.states).map((state) => [state.name.trim().toLowerCase(), state])).values(),
  ];
  const names: StatusNames = {};
  for (const { key, flag, usual, types, message } of STATUSES) {
    const isReview = key === "inReview";
    const exact = open.find(({ name }) => name.trim().toLowerCase() === usual.toLowerCase());
    const reviewing = ({ name }: { name: string }): boolean => /review/i.test(name);
    const [likely] = isReview
      ? open.filter(reviewing)
      : types.flatMap((type) => open.filter((state) => state.type === type && !reviewing(state)));
    const choices = open.map(({ name }) => {
      const lacking = teams.filter((team) => !findState(team, name)).map((team) => team.key);
      return { value: name, hint: lacking.length > 0 ? `not in ${lacking.join(", ")}` : undefined };
    });
    // With a status of the usual name, leaving the key out would choose that one.
    if (isReview && !exact) choices.push({ value: NONE, hint: "tickets in review stay in progress" });
    const proposal = (exact ?? likely)?.name ?? (isReview ? NONE : undefined);
    const question = { message, flag: `${flag} <status>`, proposal, obvious: exact !== undefined };
    const name = await choose(dialogue, options[key], question, choices);
    if (name !== NONE) names[key] = name;
    open = open.filter((state) => state.name !== name);
  }
  return names;
}
