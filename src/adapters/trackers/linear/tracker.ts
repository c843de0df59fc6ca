import { randomUUID } from "node:crypto";
import { CrewError } from "../../../domain/errors.ts";
import type { TargetStatus, Ticket, TicketRef } from "../../../domain/ticket.ts";
import type { Board, NewTicket, Tracker } from "../../../domain/tracker.ts";
import type { TrackerContext } from "../../../domain/tracker-kind.ts";
import { batched } from "../../../os/batch.ts";
import { collectImages } from "../common/images.ts";
import { readViewer } from "./account.ts";
import { trusting } from "./authors.ts";
import { boardVariables, isLinearId, readBoard } from "./board.ts";
import { runComments } from "./claims.ts";
import { LinearClient } from "./client.ts";
import { contextReader } from "./context.ts";
import { Refusal, unlessRefused } from "./errors.ts";
import { outsiderEditedAt } from "./history.ts";
import { holdNotes } from "./holds.ts";
import { ensureLabels } from "./labels.ts";
import { toReplies } from "./messages.ts";
import { batchedWrites } from "./mutations.ts";
import { type LinearConfig, WEBHOOK_VARIABLE } from "./options.ts";
import { placeReader } from "./places.ts";
import { posts } from "./posts.ts";
import { hasChanged, type Listed } from "./probe.ts";
import { configuredProject, readProject } from "./project.ts";
import { FOLLOWED_PAGE, TICKET, TICKETS, TICKETS_COUNT } from "./queries.ts";
import { commentNode, issueNode, pageOf, projectAnswer } from "./shapes.ts";
import { findState, missingStatus, type Team } from "./statuses.ts";
import { toTicket, type WholeIssue, wholeIssues } from "./tickets.ts";
import { linearUploads } from "./uploads.ts";

export function linearTracker(config: LinearConfig, { env, log, trustedBots = [] }: TrackerContext): Tracker {
  const { statuses, slugId: slug, webhookPort: port } = config;
  const client = new LinearClient(config, env);
  const write = batchedWrites(client);
  const trust = trusting(trustedBots);
  const noteHold = holdNotes(client, write);
  const readPlace = placeReader(client);
  /** By ticket id, as last listed: what lets a move go without a read. */
  let knownTeams = new Map<string, Team>();
  let listed: Listed | undefined;

  async function readTicket(id: string): Promise<Ticket> {
    const shape = projectAnswer.extend({ issue: issueNode.extend({ comments: pageOf(commentNode) }) });
    const answer = await client.request(TICKET, shape, { id, slug });
    const { teams } = await configuredProject(client, config, answer);
    const [issue] = (await wholeIssues(client, [answer.issue])) as [WholeIssue];
    const team = teams.find((each) => each.id === issue.team.id) ?? (await readPlace(issue.id))?.team;
    if (team) knownTeams.set(issue.id, team);
    return { ...toTicket(issue, team, config), replies: toReplies(answer.issue.comments.nodes, trust).get(issue.id) };
  }

  async function readTickets(ids: string[]): Promise<(Ticket | undefined)[]> {
    const answer = await client.request(TICKETS, projectAnswer.extend({ page: pageOf(issueNode) }), { ids, slug });
    const { teams } = await configuredProject(client, config, answer);
    const issues = await wholeIssues(client, await client.all(FOLLOWED_PAGE, issueNode, { ids }, answer.page));
    return ids.map((id) => {
      const issue = issues.find((each) => each.id === id);
      const team = teams.find((each) => each.id === issue?.team.id);
      if (team) knownTeams.set(id, team);
      return issue && toTicket(issue, team, config);
    });
  }
  const readById = batched(readTickets, { size: TICKETS_COUNT, concurrency: 4 });

  async function moveWithin(team: Team, { id }: TicketRef, status: TargetStatus): Promise<boolean> {
    const state = findState(team, statuses[status]);
    if (state) return write({ kind: "move", values: { id, stateId: state.id } });
    if (status === "inReview") return false;
    throw missingStatus([team], status, statuses);
  }

  async function move(ticket: TicketRef, status: TargetStatus): Promise<boolean> {
    const remembered = knownTeams.get(ticket.id);
    try {
      if (remembered) return await moveWithin(remembered, ticket, status);
    } catch (error) {
      // The ticket may have changed team since it was listed.
      if (!(error instanceof Refusal)) throw error;
    }
    const place = await readPlace(ticket.id);
    if (!place) throw new CrewError(`${ticket.identifier} is no longer in Linear`);
    return moveWithin(place.team, ticket, status);
  }

  async function create({ title, description, labels }: NewTicket): Promise<Ticket> {
    const project = await readProject(client, config);
    const team = project.teams.find((each) => findState(each, statuses.todo));
    if (!team) throw missingStatus(project.teams, "todo", statuses);
    const values = {
      id: randomUUID(),
      title,
      description,
      teamId: team.id,
      projectId: project.id,
      stateId: findState(team, statuses.todo)?.id,
      labelIds: await ensureLabels(client, labels, [team]),
      assigneeId: config.assignee === "me" ? (await readViewer(client)).id : undefined,
    };
    await unlessRefused("conflict", write({ kind: "createIssue", values }));
    return readTicket(values.id);
  }

  async function listen(port: number, onChange: () => void): Promise<{ close(): void }> {
    return (await import("./webhook.ts")).listenForWebhooks({ port, secret: env[WEBHOOK_VARIABLE]?.trim(), onChange });
  }

  return {
    async list(followed, reach): Promise<Board> {
      const reading = await readBoard(client, config, trust, followed, reach);
      listed = reading.listed;
      knownTeams = reading.teamsByTicket;
      return reading.board;
    },
    changed: async (followed) => !listed || hasChanged(client, boardVariables(config), listed, followed),
    probeDelayMs: () => client.budget.probeDelayMs(),
    get: async (identifier) =>
      /^\w+-\d+$/.test(identifier) ? unlessRefused("not-found", readTicket(identifier.toUpperCase())) : undefined,
    read: async ({ id }) => (isLinearId(id) ? readById(id) : undefined),
    statusName: (status) => statuses[status],
    move,
    ...runComments(client, write, readPlace, log),
    async noteHold(ticket, body): Promise<void> {
      await noteHold(ticket, body);
      if (body !== undefined) listed?.heldIds.add(ticket.id);
    },
    post: posts(client, write, trust),
    outsiderEditedAt: ({ id }) => outsiderEditedAt(client, trust, id),
    context: contextReader(client, trust),
    images: ({ description }) => collectImages(description, linearUploads(client)),
    async link({ id }, { url, title }): Promise<void> {
      await write({ kind: "link", values: { issueId: id, url, title } });
    },
    create,
    subscription:
      port === undefined ? undefined : { key: `linear:${port}`, open: (onChange) => listen(port, onChange) },
  };
}
