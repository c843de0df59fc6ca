import { randomUUID } from "node:crypto";
import { forbidden, inputError } from "./lists.ts";

export interface TicketFields {
  title?: string;
  description?: string | null;
  /** `group/name` is a label in a group. Default: `agent-claude`. */
  labels?: string[];
  /** Default: Todo. */
  status?: string;
  priority?: number;
  /** Identifiers or ids. */
  blockedBy?: string[];
  relatedTo?: string[];
  parent?: string;
  assignee?: "me" | "other" | null;
  /** False puts it outside the project. */
  inProject?: boolean;
  createdAt?: number;
  /** Who files or edits it. Default: a member. */
  author?: Author;
}

export interface Move {
  /** `crew` is whatever came through the API, and `person` is the test. */
  by: "crew" | "person";
  from: string;
  to: string;
}

export type Author = "me" | "member" | "guest" | "app" | "bot" | "external" | "synced" | "relayed";

/** In Review comes first so that code which takes the first `started` state is caught. */
const DEFAULT_STATES = {
  Backlog: "backlog",
  Todo: "unstarted",
  "In Review": "started",
  "In Progress": "started",
  "In QA": "started",
  Done: "completed",
  Canceled: "canceled",
  Duplicate: "duplicate",
};
const UUID_V4 = /^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$/;

/** Linear stores rich text, so Markdown comes back changed, apart from code. */
function rewritten(markdown: string) {
  return markdown.replace(/(`[^`]*`)|<!--.*?-->|\]\((https?:[^)\s]+)\)|^- /gm, (whole, code, url) => {
    if (url) return `](<${url}>)`;
    return code ?? (whole === "- " ? "* " : "");
  });
}

export function createWorkspace(clockSkewMs: number) {
  let lastUpdate = 0;
  let lastCreation = 0;
  const now = () => Date.now() + clockSkewMs;
  const iso = (time: number) => new Date(time).toISOString();
  // Kept apart, so that filing thousands of tickets does not push comments into the future.
  const updateTime = () => {
    lastUpdate = Math.max(lastUpdate + 1, now());
    return iso(lastUpdate);
  };
  const creationTime = () => {
    lastCreation = Math.max(lastCreation + 1, now());
    return iso(lastCreation);
  };
  const user = (name: string, traits = {}) => ({
    id: randomUUID(),
    name,
    email: `${name.toLowerCase()}@example.com`,
    guest: false,
    app: false,
    isMe: false,
    active: true,
    url: `https://linear.app/acme/profiles/${name.toLowerCase()}`,
    organization: { name: "Acme" },
    ...traits,
  });
  const me = user("Me", { isMe: true });
  const member = user("Member");
  const authors = {
    me: { user: me },
    member: { user: member },
    guest: { user: user("Guest", { guest: true }) },
    app: { user: user("App", { app: true }) },
    bot: { botActor: { type: "github", name: "GitHub" } },
    relayed: { botActor: { type: "github", name: "GitHub", userDisplayName: "Stranger" } },
    external: { externalUser: { id: randomUUID() } },
    synced: { user: member, botActor: { type: "slack", name: "Slack" } },
  };
  const createdBy = (author: Author = "member") => {
    const { user: creator, botActor, externalUser: externalUserCreator } = authors[author];
    return { creator, botActor, externalUserCreator };
  };
  const documents = [];
  const teams = [];
  const labels = [];
  let restrictedLabels: string[] = [];
  const issues = new Map();
  const byIdentifier = new Map();
  const comments = new Map();
  const usedCommentIds = new Set();
  const url = "https://linear.app/acme/project/shop-5152195762f3";
  const project = { id: randomUUID(), name: "Shop", slugId: "5152195762f3", url, teams: [] };

  function found(entity, type: string) {
    if (!entity) throw inputError(`Entity not found: ${type}`);
    return entity;
  }
  const issue = (ref: string) => found(issues.get(ref) ?? byIdentifier.get(ref), "Issue");
  const team = (ref: string) =>
    found(
      teams.find(({ id, key }) => id === ref || key === ref),
      "Team",
    );

  function addTeam(key: string, states: Record<string, string> = DEFAULT_STATES, { inProject = true } = {}) {
    const entries = Object.entries(states);
    const added = {
      id: randomUUID(),
      key,
      createdAt: iso(1e12 - teams.length),
      count: 0,
      states: entries.map(([name, type], index) => ({ id: randomUUID(), name, type, createdAt: iso(1e12 - index) })),
    };
    teams.push(added);
    if (inProject) project.teams.push(added);
  }

  function label(path: string, id: string = randomUUID(), isGroup = false) {
    let existing = labels.find((each) => each.path === path);
    if (!existing) {
      const [, group, name] = /^(?:([^:/]+)\/)?(.*)$/.exec(path);
      const parent = group ? label(group, undefined, true) : null;
      existing = { id, path, name, isGroup, parent, team: null, createdAt: iso(1e12 - labels.length) };
      labels.push(existing);
    }
    return existing;
  }

  function update(ref: string, fields: TicketFields, by: Move["by"] = "person") {
    const {
      labels: names,
      status,
      blockedBy,
      relatedTo,
      parent,
      assignee,
      inProject,
      createdAt,
      author,
      ...plain
    } = fields;
    const target = Object.assign(issue(ref), plain, { updatedAt: updateTime() });
    const isEdit = target.state !== undefined && ("title" in plain || "description" in plain);
    if (isEdit) {
      const { creator: actor, botActor } = createdBy(author);
      const times = { createdAt: target.updatedAt, updatedAt: target.updatedAt };
      const change = { toTitle: plain.title, updatedDescription: "description" in plain };
      target.history.push({ id: randomUUID(), actor, botActor, ...times, ...change });
    }
    if (names) target.labels = names.map((name) => label(name));
    if (status) {
      const state = target.team.states.find(({ name }) => name === status);
      const from = target.state?.name;
      target.state = found(state, `WorkflowState ${status}`);
      if (from !== undefined) target.moves.push({ by, from, to: status });
    }
    for (const [type, others] of Object.entries({ blocks: blockedBy, related: relatedTo })) {
      if (!others) continue;
      const relations = others.map((other) => ({
        id: randomUUID(),
        type,
        issue: issue(other),
        createdAt: updateTime(),
      }));
      target.inverseRelations = [...target.inverseRelations.filter((each) => each.type !== type), ...relations];
    }
    if (parent) {
      target.parent = Object.assign(issue(parent), { updatedAt: updateTime() });
      target.parent.children.push(target);
    }
    if (assignee !== undefined) target.assignee = assignee && (assignee === "me" ? me : member);
    if (inProject !== undefined) target.project = inProject ? project : null;
    if (createdAt !== undefined) target.createdAt = iso(createdAt);
  }

  function place(target, key: string) {
    target.team = team(key);
    target.team.count += 1;
    byIdentifier.delete(target.identifier);
    target.identifier = `${target.team.key}-${target.team.count}`;
    target.url = `https://linear.app/acme/issue/${target.identifier}`;
    byIdentifier.set(target.identifier, target);
  }

  function addTicket({
    team: key = teams[0].key,
    id = randomUUID(),
    ...fields
  }: TicketFields & { team?: string; id?: string } = {}) {
    const added = { id, identifier: "", description: null, priority: 0, assignee: null, project, archivedAt: null };
    Object.assign(added, {
      parent: null,
      moves: [],
      children: [],
      inverseRelations: [],
      attachments: [],
      comments: [],
      history: [],
      ...createdBy(fields.author),
      createdAt: updateTime(),
    });
    issues.set(id, added);
    place(added, key);
    update(id, { title: `Ticket ${added.identifier}`, labels: ["agent-claude"], status: "Todo", ...fields });
    return { id, identifier: added.identifier };
  }

  function addComment(ref: string, body: string, options: { parentId?: string; author?: Author; id?: string } = {}) {
    const { parentId, author = "member", id = randomUUID() } = options;
    const target = issue(ref);
    if (!UUID_V4.test(id)) throw inputError("id must be a UUID");
    // A deleted comment keeps its id.
    if (usedCommentIds.has(id)) throw inputError("conflict on insert of Comment");
    const parent = parentId ? found(comments.get(parentId), "Comment") : null;
    usedCommentIds.add(id);
    const comment = { id, body, issue: target, issueId: target.id, parent, parentId, user: null, ...authors[author] };
    comments.set(id, { ...comment, createdAt: creationTime(), updatedAt: updateTime() });
    target.comments.push(comments.get(id));
    return { id };
  }

  function deleteComment(id: string) {
    const { issue: target } = found(comments.get(id), "Comment");
    // A thread goes with its first comment.
    for (const each of target.comments) if (each.id === id || each.parentId === id) comments.delete(each.id);
    target.comments = target.comments.filter((each) => comments.has(each.id));
  }

  function attach(ref: string, { url, title }: { url: string; title: string }, author?: Author) {
    const { attachments } = issue(ref);
    const known = attachments.find((each) => each.url === url);
    if (known) known.title = title;
    else attachments.push({ id: randomUUID(), url, title, createdAt: updateTime(), ...createdBy(author) });
  }

  /** Gives its URL. With `ticket`, it is one of that ticket's own. */
  function addDocument(
    title: string,
    content: string,
    options: { ticket?: string; author?: Author; editor?: Author } = {},
  ) {
    const id = randomUUID();
    const slugId = id.slice(-12);
    const address = `https://linear.app/acme/document/notes-${slugId}`;
    const people = { ...createdBy(options.author), updatedBy: createdBy(options.editor ?? options.author).creator };
    const owner = options.ticket ? issue(options.ticket) : null;
    documents.push({ id, slugId, title, content, url: address, issue: owner, createdAt: updateTime(), ...people });
    return address;
  }

  const archive = (ref: string, more = {}) => {
    Object.assign(issue(ref), { archivedAt: iso(now()), updatedAt: updateTime(), ...more });
  };
  const succeeding = (apply) => (args) => {
    apply(args);
    return { success: true };
  };

  const root = {
    viewer: me,
    issue: ({ id }) => issue(id),
    team: ({ id }) => team(id),
    project: ({ id }) => found(id === project.id && project, "Project"),
    issues: () => [...issues.values()],
    comments: () => [...comments.values()],
    documents: () => documents,
    projects: () => [project],
    issueLabels: () => labels,
    issueUpdate: succeeding(({ id, input }) => {
      const state = issue(id).team.states.find((each) => each.id === input.stateId);
      if (!state) throw inputError("Discrepancy between issue team and state");
      update(id, { status: state.name }, "crew");
    }),
    issueCreate: succeeding(({ input }) => {
      if (issues.has(input.id)) throw inputError("conflict on insert of Issue");
      const byId = (list, id, type) =>
        found(
          list.find((each) => each.id === id),
          type,
        );
      addTicket({
        id: input.id,
        team: input.teamId,
        title: input.title,
        description: input.description,
        status: byId(team(input.teamId).states, input.stateId, "WorkflowState").name,
        labels: input.labelIds.map((id) => byId(labels, id, "IssueLabel").path),
        inProject: input.projectId === project.id,
        assignee: input.assigneeId === me.id ? "me" : null,
      });
    }),
    commentCreate: succeeding(({ input }) =>
      addComment(input.issueId, rewritten(input.body), { id: input.id, author: "me" }),
    ),
    commentUpdate: succeeding(({ id, input }) => {
      Object.assign(found(comments.get(id), "Comment"), { body: rewritten(input.body), updatedAt: updateTime() });
    }),
    commentDelete: succeeding(({ id }) => deleteComment(id)),
    attachmentCreate: succeeding(({ input }) => attach(input.issueId, input, "me")),
    issueLabelCreate: succeeding(({ input }) => {
      const { id, name, teamId } = input;
      if (restrictedLabels.includes(teamId ? "team" : "workspace")) throw forbidden("Not allowed to create labels");
      const clashes = (each) => !teamId || !each.team || each.team.id === teamId;
      if (labels.some((each) => each.name.toLowerCase() === name.toLowerCase() && clashes(each))) {
        throw inputError("Duplicate label name");
      }
      const own = { team: teamId ? team(teamId) : null, createdAt: iso(1e12 - labels.length) };
      labels.push({ id, path: name, name, isGroup: false, parent: null, ...own });
    }),
  };

  /** Tickets are named by identifier or id. */
  const controls = {
    addTeam,
    addTicket,
    update,
    addComment,
    deleteComment,
    attach,
    addDocument,
    setStatus: (ref: string, status: string) => update(ref, { status }),
    statusOf: (ref: string): string => issue(ref).state.name,
    /** Every change of status since it was filed, oldest first. */
    moves: (ref: string): Move[] => [...issue(ref).moves],
    /** Oldest first. */
    comments: (ref: string) =>
      [...comments.values()]
        .filter((comment) => comment.issue === issue(ref))
        .map(({ id, body, parentId }) => ({ id, body, parentId })),
    links: (ref: string) => issue(ref).attachments.map(({ url, title }) => ({ url, title })),
    labelNames: (): string[] => labels.map(({ path }) => path),
    /** The keys of the teams that have a label of this name of their own. */
    labelTeams: (name: string): string[] => labels.flatMap((each) => (each.name === name && each.team?.key) || []),
    /** As when only admins may manage these labels. */
    restrictLabels(...scopes: ("workspace" | "team")[]) {
      restrictedLabels = scopes;
    },
    archive: (ref: string) => archive(ref),
    /** To the trash, as Linear's Delete does. */
    delete: (ref: string) => archive(ref, { trashed: true }),
    /** Gone for good. */
    purge(ref: string) {
      const target = issue(ref);
      issues.delete(target.id);
      byIdentifier.delete(target.identifier);
      for (const comment of comments.values()) if (comment.issue === target) comments.delete(comment.id);
    },
    /** Gives the new identifier. A team that does not exist yet is made, outside the project. */
    moveToTeam(ref: string, key: string): string {
      if (!teams.some((each) => each.key === key)) addTeam(key, DEFAULT_STATES, { inProject: false });
      const target = issue(ref);
      place(target, key);
      const { states } = target.team;
      const state = states.find(({ name }) => name === target.state.name) ?? states[0];
      update(target.id, { status: state.name, inProject: project.teams.includes(target.team) });
      return target.identifier;
    },
  };
  return { root, controls, now };
}
