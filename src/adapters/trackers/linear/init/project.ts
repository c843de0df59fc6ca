import * as z from "zod";
import { choose, type Dialogue } from "../../../../domain/dialogue.ts";
import { badInput } from "../../../../domain/errors.ts";
import type { TargetStatus } from "../../../../domain/ticket.ts";
import type { LinearClient } from "../client.ts";
import { type Project, wholeProject } from "../project.ts";
import { ALL_PROJECTS } from "../queries.ts";
import { projectNode } from "../shapes.ts";
import { findState, type Team } from "../statuses.ts";

const NONE = "none";

/** For each status: its flag, its usual name, and Linear's kinds of status that suit it, the likeliest first. */
const STATUSES = [
  ["todo", "--todo", "Todo", ["unstarted", "backlog"], "From which status does crew take labelled tickets?"],
  ["inProgress", "--in-progress", "In Progress", ["started"], "Which status means that an agent is working?"],
  ["inReview", "--in-review", "In Review", [], "Which status means that the work is ready for review?"],
  ["done", "--done", "Done", ["completed"], "Which status means that it is done?"],
] as const;

export type StatusNames = Partial<Record<TargetStatus, string>>;
/** `slug` is fit for `linear.projectSlug`. */
type ProjectChoice = Project & { slug: string };

async function listProjects(account: LinearClient): Promise<ProjectChoice[]> {
  const nodes = await account.all(ALL_PROJECTS, projectNode.extend({ slugId: z.string(), url: z.string() }), {});
  return Promise.all(
    nodes.map(async (node) => ({
      ...(await wholeProject(account, node)),
      slug: node.url.split("/").find((part) => part.endsWith(node.slugId)) ?? node.slugId,
    })),
  );
}

export async function askProject(dialogue: Dialogue, account: LinearClient, given?: string): Promise<ProjectChoice> {
  const projects = (await listProjects(account)).sort((one, other) => one.name.localeCompare(other.name));
  const [first] = projects;
  if (first === undefined) {
    throw badInput(
      "This key sees no Linear project",
      "Create a project for crew's tickets in Linear, then run `crew init` again.",
    );
  }
  // A pasted URL, or an older slug of a renamed project, still holds its id.
  const byId = projects.find(({ slug }) => given?.toLowerCase().includes(slug.slice(-12)));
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
  const slug = await choose(dialogue, byId?.slug ?? given, question, choices);
  return projects.find((project) => project.slug === slug) ?? first;
}

export async function askStatuses(dialogue: Dialogue, given: StatusNames, teams: Team[]): Promise<StatusNames> {
  let open = [
    ...new Map(teams.flatMap((team) => team.states).map((state) => [state.name.trim().toLowerCase(), state])).values(),
  ];
  const names: StatusNames = {};
  for (const [key, flag, usual, types, message] of STATUSES) {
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
    const name = await choose(dialogue, given[key], question, choices);
    if (name !== NONE) names[key] = name;
    open = open.filter((state) => state.name !== name);
  }
  return names;
}
