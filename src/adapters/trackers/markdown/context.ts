import { RELATIVE_COMMENTS, type Relative, type ThreadComment, type TicketContext } from "../../../domain/context.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import { collectFiles, linksIn } from "../common/attachments.ts";
import type { ReadFile } from "./folder.ts";
import { localFiles } from "./local-files.ts";
import type { SideFiles } from "./side-files.ts";

/** Ends what crew writes, since a side file is no place to answer. */
export function howToReply(identifier: string): string {
  return `\n\n_To reply, add a paragraph that starts with \`@crew\` to the file of ${identifier}._`;
}

/** What crew has posted. What people wrote is in the ticket's own file. */
function postsOn(side: SideFiles, { id, identifier }: Pick<Ticket, "id" | "identifier">): ThreadComment[] {
  return side
    .names(id)
    .filter((name) => !/^(run-|held\.|links\.|\.)/.test(name))
    .map((name) => `${id}/${name}`)
    .map((path) => {
      const text = (side.read(path) ?? "").replace(howToReply(identifier), "").trim();
      return { id: path, author: "crew", text, createdAt: side.writtenAt(path) ?? 0 };
    })
    .sort((one, other) => one.createdAt - other.createdAt);
}

export async function readContext(
  directory: string,
  side: SideFiles,
  ticket: Ticket,
  find: (id: string) => ReadFile | undefined,
): Promise<TicketContext> {
  const relativesOf = (references: { identifier: string }[]): Relative[] =>
    references.flatMap(({ identifier }) => {
      const file = find(identifier.toLowerCase());
      if (file === undefined || file.problem) return [];
      const { title = identifier, description, statusName } = file.fields;
      const lines = (side.read(`${file.id}/links.md`) ?? "").matchAll(/^- (.*) <(.*)>$/gm);
      const links = [...lines].map(([, name = "", url = ""]) => ({ title: name, url }));
      const comments = postsOn(side, file).slice(-RELATIVE_COMMENTS);
      return { identifier, statusName, text: { title, description }, links, comments };
    });
  const ancestors = ticket.ancestors ?? [];
  const named = [ticket, ...ancestors].flatMap(({ description }) => linksIn(description));
  return {
    thread: postsOn(side, ticket),
    parents: relativesOf(ancestors),
    blockers: relativesOf(ticket.blockers),
    links: [],
    ...(await collectFiles(named, localFiles(directory))),
  };
}
