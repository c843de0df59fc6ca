import * as z from "zod";
import { type Relative, type ThreadComment, type TicketLink, textsOf } from "../../../domain/context.ts";
import { CrewError } from "../../../domain/errors.ts";
import type { Ticket } from "../../../domain/ticket.ts";
import type { Tracker } from "../../../domain/tracker.ts";
import { batched } from "../../../os/batch.ts";
import { collectFiles, type FileSource, linksIn, loadingAhead } from "../common/attachments.ts";
import type { Trust } from "./authors.ts";
import type { LinearClient } from "./client.ts";
import { isPost } from "./comment-ids.ts";
import { byAge, isStatusComment } from "./messages.ts";
import {
  ATTACHMENTS_PAGE,
  CONTEXT,
  DOCUMENTS_PAGE,
  LINKED_DOCUMENTS,
  RELATIVES_PAGE,
  THREADS_PAGE,
} from "./queries.ts";
import { authorNode, type CommentNode, commentNode, listOf, pageOf, userNode } from "./shapes.ts";
import { download, isUpload } from "./uploads.ts";

const text = z.string();
const attachmentNode = authorNode.extend({ title: text, url: text });
const documentNode = z.object({
  ...{ slugId: text, title: text, content: text.nullable(), url: text },
  ...{ user: userNode.nullable(), editor: userNode.nullable(), issue: z.object({ id: text }).nullable() },
});
const relativeNode = authorNode.extend({
  ...{ id: text, identifier: text, title: text, description: text.nullable(), state: z.object({ name: text }) },
  ...{ attachments: listOf(attachmentNode), comments: listOf(commentNode) },
});
const contextAnswer = z.object({
  own: listOf(z.object({ id: text, attachments: pageOf(attachmentNode) })),
  threads: pageOf(commentNode),
  documents: pageOf(documentNode),
  relatives: pageOf(relativeNode),
});

type AttachmentNode = z.output<typeof attachmentNode>;
type DocumentNode = z.output<typeof documentNode>;
type RelativeNode = z.output<typeof relativeNode>;

interface Reading {
  comments: CommentNode[];
  attachments: AttachmentNode[];
  documents: DocumentNode[];
  relatives: Map<string, RelativeNode>;
}

const DOCUMENT = /^https:\/\/linear\.app\/[^/]+\/document\/(?:[^/?#]*-)?([0-9a-f]{12})(?![^/?#])/;
/** An integration makes these links, and such an address has no room for a stranger's words. */
const PULL_REQUEST = /^https:\/\/[\w.-]+(\/[\w.-]{1,100}){2,6}\/(pull|merge_requests)\/\d+$/;

/** One request for all the tickets that start together, unless a list is longer than its first page. */
async function readAll(client: LinearClient, tickets: Ticket[]): Promise<Reading[]> {
  const ids = tickets.map(({ id }) => id);
  const related = tickets.flatMap(({ ancestors = [], blockers }) => [...ancestors, ...blockers]);
  const relatedIds = [...new Set(related.flatMap(({ id }) => id ?? []))];
  const answer = await client.request(CONTEXT, contextAnswer, { ids, relatedIds });
  const [comments, documents, relativeNodes, attachments] = await Promise.all([
    client.all(THREADS_PAGE, commentNode, { ids }, answer.threads),
    client.all(DOCUMENTS_PAGE, documentNode, { ids }, answer.documents),
    client.all(RELATIVES_PAGE, relativeNode, { relatedIds }, answer.relatives),
    Promise.all(
      ids.map((id) => {
        const first = answer.own.nodes.find((issue) => issue.id === id)?.attachments;
        return first ? client.all(ATTACHMENTS_PAGE, attachmentNode, { id }, first) : [];
      }),
    ),
  ]);
  const relatives = new Map(relativeNodes.map((node) => [node.id, node]));
  return ids.map((id, index) => ({
    comments: comments.filter(({ issueId }) => issueId === id),
    attachments: attachments[index] ?? [],
    documents: documents.filter(({ issue }) => issue?.id === id),
    relatives,
  }));
}

/** Lets through what trusted authors wrote, and counts the rest. */
class Sieve {
  leftOut = 0;
  readonly #trust: Trust;

  constructor(trust: Trust) {
    this.#trust = trust;
  }

  #author(node: Parameters<Trust>[0]): string | undefined {
    const name = this.#trust(node)?.name;
    if (name === undefined) this.leftOut += 1;
    return name;
  }

  comments(nodes: CommentNode[]): ThreadComment[] {
    const shown = new Map<string, ThreadComment>();
    for (const node of nodes.toSorted(byAge)) {
      const { id, body, issueId, parentId } = node;
      const name = this.#author(node);
      if (name === undefined || isStatusComment(node)) continue;
      const author = isPost(issueId ?? "", id) ? "crew" : name;
      const replyTo = shown.get(parentId ?? "")?.author;
      shown.set(id, { id, author, text: body, createdAt: Date.parse(node.createdAt), replyTo });
    }
    return [...shown.values()];
  }

  links(nodes: AttachmentNode[]): TicketLink[] {
    return nodes.flatMap((node) => {
      const { title, url } = node;
      if (PULL_REQUEST.test(url)) return { title: "Pull request", url };
      return this.#author(node) === undefined ? [] : { title, url };
    });
  }

  relative(node: RelativeNode): Relative {
    const { identifier, title, description, state, attachments, comments } = node;
    return {
      identifier,
      statusName: state.name,
      text: this.#author(node) === undefined ? undefined : { title, description: description ?? "" },
      links: this.links(attachments.nodes),
      comments: this.comments(comments.nodes),
    };
  }
}

export function contextReader(client: LinearClient, trust: Trust): Tracker["context"] {
  const read = batched((tickets: Ticket[]) => readAll(client, tickets), { size: 32, concurrency: 4 });
  const readDocument = batched(
    async (slugIds: string[]) => {
      const found = await client.all(LINKED_DOCUMENTS, documentNode, { slugIds });
      return slugIds.map((slugId) => found.find((each) => each.slugId === slugId));
    },
    { size: 50, concurrency: 4 },
  );

  return async (ticket) => {
    let attached: DocumentNode[] = [];
    const source: FileSource = {
      holds: (url) => isUpload(client, url) || DOCUMENT.test(url),
      async load(url): ReturnType<FileSource["load"]> {
        const slugId = DOCUMENT.exec(url)?.[1];
        if (slugId === undefined) return { content: (await download(client, url)).body };
        const document = attached.find((each) => each.slugId === slugId) ?? (await readDocument(slugId));
        if (document === undefined) throw new CrewError("Linear has no such document that this key can see");
        const { title, content, user, editor } = document;
        if (!trust({ user }) || (editor && !trust({ user: editor }))) return undefined;
        return { title: `${title}.md`, content: Buffer.from(content ?? "") };
      },
    };
    const described = linksIn(ticket.description);
    const ahead = loadingAhead(source, described);
    const reading = await read(ticket);
    attached = reading.documents;

    const sieve = new Sieve(trust);
    const relativesOf = (references: { id?: string }[]): Relative[] =>
      references.flatMap(({ id = "" }) => reading.relatives.get(id) ?? []).map((node) => sieve.relative(node));
    const thread = sieve.comments(reading.comments);
    const parents = relativesOf(ticket.ancestors ?? []);
    const blockers = relativesOf(ticket.blockers);
    const links = sieve.links(reading.attachments);
    const named = [...described, ...links, ...attached, ...textsOf({ thread, parents }).flatMap(linksIn)];
    const { leftOut, ...files } = await collectFiles(named, ahead);
    const elsewhere = links.filter(({ url }) => !source.holds(url));
    return { thread, parents, blockers, links: elsewhere, leftOut: leftOut + sieve.leftOut, ...files };
  };
}
