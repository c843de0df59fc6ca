import { basename } from "node:path";
import { pathToFileURL } from "node:url";
import { type Ancestor, type Blocker, MAX_ANCESTORS, type Ticket, type TicketStatus } from "../../../domain/ticket.ts";
import { statusNamed } from "./fields.ts";
import { identifierOf, type ReadFile } from "./folder.ts";
import { splitMessages } from "./messages.ts";

/** A ticket may be named by its identifier, its file, or a link to that. */
export function idOfReference(reference: string): string {
  const target = /\]\(<?([^()<>]+)>?\)$/.exec(reference)?.[1] ?? reference;
  return identifierOf(basename(target.replace(/^[[#]+|\]\]$/g, "").replaceAll("%20", " "))).toLowerCase();
}

function trustedStatus({ fields, problem }: ReadFile, isFollowed: boolean): TicketStatus {
  if (problem === undefined) return fields.status;
  // A file caught half-edited must neither end a run nor restart it.
  if (fields.status === "terminal") return "other";
  return isFollowed && statusNamed(fields.statusName) !== "inProgress" ? "other" : fields.status;
}

export function toTickets(files: ReadFile[], followedIds: ReadonlySet<string>): Ticket[] {
  const byId = new Map<string, ReadFile>();
  for (const file of files) {
    const twin = byId.get(file.id);
    const problem = twin && `${twin.path} and ${file.path} are both ticket ${file.identifier}. Rename one.`;
    const shown = twin?.fields.status === "todo" ? twin : file;
    byId.set(file.id, problem ? { ...shown, problem } : file);
  }
  const parents = new Set(files.flatMap(({ fields }) => fields.parents.map(idOfReference)));

  function blockersNamed(reference: string): Blocker[] {
    const file = byId.get(idOfReference(reference));
    if (file) {
      const terminal = trustedStatus(file, false) === "terminal";
      return [
        { identifier: file.identifier, statusName: file.problem ? "unreadable" : file.fields.statusName, terminal },
      ];
    }
    const words = reference.split(/\s+/).filter((word) => word !== "and");
    if (words.length > 1 && words.every((word) => byId.has(idOfReference(word)))) return words.flatMap(blockersNamed);
    return [{ identifier: reference, statusName: "no such ticket", terminal: false }];
  }

  function ancestorsOf({ fields: { parents: references } }: ReadFile, depth = 0): Ancestor[] {
    const parent = references.length === 1 ? byId.get(idOfReference(references[0] ?? "")) : undefined;
    if (parent === undefined || parent.problem || depth === MAX_ANCESTORS) return [];
    const { title = "", description, labels, header } = parent.fields;
    return [{ identifier: parent.identifier, title, description, labels, header }, ...ancestorsOf(parent, depth + 1)];
  }

  return [...byId.values()].map((file) => {
    const { id, identifier, path, stats, fields, problem } = file;
    const { messages, rest } = splitMessages(fields.description);
    return {
      id,
      identifier,
      title: fields.title ?? identifier,
      description: fields.description,
      url: pathToFileURL(path).href,
      status: trustedStatus(file, followedIds.has(id)),
      statusName: fields.statusName,
      labels: fields.labels,
      header: fields.header,
      priority: fields.priority,
      createdAt: fields.createdAt ?? Math.floor(stats?.birthtimeMs || stats?.mtimeMs || 0),
      hasChildren: parents.has(id),
      ancestors: ancestorsOf(file),
      blockers: fields.blockers.flatMap(blockersNamed),
      ...(messages.length > 0 && { replies: messages, withoutMessages: rest }),
      onBoard: true,
      ...(problem && { problem }),
    };
  });
}
