import { appendFileSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import * as z from "zod";
import { linear as linearKind } from "../../src/adapters/trackers/linear/kind.ts";
import { markdown } from "../../src/adapters/trackers/markdown/kind.ts";
import { listIfPresent } from "../../src/os/files.ts";
import { type FakeLinearOptions, startFakeLinear, type TicketFields } from "../support/fake-linear.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const log = { debug() {}, info() {}, warn() {}, error() {} };
export const us = { id: "state-one", name: "me@laptop" };
export const them = { id: "state-two", name: "you@desk" };
export const follow = (ticket, commentId?: string, since = 0) => [{ ticketId: ticket.id, commentId, since }];

export async function linearRig(options?: FakeLinearOptions) {
  const linear = await startFakeLinear(options);
  onTestFinished(() => linear.close());
  const context = (options = {}, env = {}) => ({
    options: linearKind.options(z.string()).parse({
      projectSlug: linear.projectSlug,
      apiUrl: linear.url,
      ...options,
      statuses: { todo: "todo", ...options.statuses },
    }),
    env: { LINEAR_API_KEY: linear.apiKey, ...env },
  });
  const open = (...given) => {
    const { options, env } = context(...given);
    return linearKind.open(options, { env, log, trustedBots: given[2] });
  };
  return {
    linear,
    open,
    check: async (...given) => (await linearKind.setup()).check(context(...given), async () => [], false),
    tracker: await open(),
    add: linear.addTicket,
    setStatus: (ticket, status: string) => linear.setStatus(ticket.id, status),
    say: (ticket, text: string) => linear.addComment(ticket.id, text),
    comments: (ticket): string[] => linear.comments(ticket.id).map(({ body }) => body),
    deleteComment: linear.deleteComment,
    links: (ticket) => linear.links(ticket.id).map(({ url }) => url),
    upload: (content: string) => linear.addUpload(content),
    uploadFile: (content: Uint8Array | string) => linear.addUpload(content, { type: "application/octet-stream" }),
    mention: "https://linear.app/acme/profiles/me",
  };
}

export async function markdownRig() {
  const directory = join(useMachine().home, "tickets");
  writeFile(join(directory, "README.md"), "Not a ticket for an agent.\n");
  const open = () => markdown.open({ directory }, { env: {}, log });
  const path = (ticket) => join(directory, `${ticket.identifier}.md`);
  const side = (ticket) => join(directory, ".crew", ticket.id);
  return {
    directory,
    open,
    check: async () => (await markdown.setup()).check({ options: { directory }, env: {} }, async () => [], false),
    tracker: await open(),
    add({ description = "", ...fields }: TicketFields = {}) {
      const identifier = `ENG-${readdirSync(directory).filter((name) => name.endsWith(".md")).length}`;
      const lines = Object.entries({ status: "Todo", labels: ["agent-claude"], ...fields }).map(
        ([key, value]) => `${key}: ${JSON.stringify(value)}\n`,
      );
      writeFile(path({ identifier }), `---\n${lines.join("")}---\n${description}`);
      return { id: identifier.toLowerCase(), identifier };
    },
    setStatus: (ticket, status: string) =>
      writeFile(path(ticket), readFileSync(path(ticket), "utf8").replace(/^status:.*/m, `status: ${status}`)),
    say: (ticket, text: string) => appendFileSync(path(ticket), `\n\n${text}\n`),
    comments: (ticket) => listIfPresent(side(ticket)).map((name) => readFileSync(join(side(ticket), name), "utf8")),
    deleteComment: (commentId: string) => rmSync(join(directory, ".crew", commentId)),
    links: (ticket) => readFileSync(join(side(ticket), "links.md"), "utf8").match(/(?<=<).*(?=>)/g),
    mention: "@me",
    uploadFile(content: Uint8Array | string) {
      const name = `files/${listIfPresent(join(directory, "files")).length}/a log.txt`;
      writeFile(join(directory, name), content);
      return encodeURI(name);
    },
    upload(content: string) {
      writeFile(join(directory, "images/a shot.png"), content);
      return "images/a%20shot.png";
    },
  };
}
