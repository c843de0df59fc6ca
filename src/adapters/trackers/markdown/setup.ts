import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Check, trying } from "../../../domain/check.ts";
import type { Dialogue } from "../../../domain/dialogue.ts";
import { AGENT_LABEL_PREFIX } from "../../../domain/ticket.ts";
import type { TrackerAnswers, TrackerPlan, TrackerSetup } from "../../../domain/tracker-kind.ts";
import { listIfPresent } from "../../../os/files.ts";
import { folderNamed, quoted, withTilde } from "../../../os/setup-files.ts";
import { EXTENSION, readTicketFile, scan } from "./folder.ts";
import { toTickets } from "./tickets.ts";

const SAMPLE = "SAMPLE-1";

/** In the backlog, so that it starts only when it is asked for by name. */
function sampleTicket(agent: string, repository: string): string {
  return `---
status: backlog # todo lets a watching crew start it
labels: [${AGENT_LABEL_PREFIX}${agent}]
---
# Say in the README how to run the tests

In ${repository}, check that the README says how to run the tests. Add or correct that, and change nothing else.
`;
}

function planFolder(directory: string, agent: string, repository: string): TrackerPlan {
  const advice = `A file in ${withTilde(directory)} starts when it has "labels: [${AGENT_LABEL_PREFIX}${agent}]" and names ${repository}.`;
  if (listIfPresent(directory).some((name) => EXTENSION.test(name)))
    return { files: [], afterwards: [], advice: [advice] };
  const path = join(directory, `${SAMPLE}.md`);
  const apply = (): void => {
    mkdirSync(directory, { recursive: true });
    writeFileSync(path, sampleTicket(agent, repository), { flag: "wx" });
  };
  return {
    files: [{ action: `write the sample ticket ${withTilde(path)}`, apply }],
    afterwards: [],
    advice: [`The sample ticket waits until you run \`crew run --ticket ${SAMPLE}\`.`, advice],
  };
}

async function interview(dialogue: Dialogue, flags: { force?: boolean; tickets?: string }): Promise<TrackerAnswers> {
  const question = { message: "Which folder holds the tickets?", flag: "--tickets <path>", proposal: "~/tickets" };
  const directory = folderNamed(flags.tickets ?? (await dialogue.text(question)));
  return {
    configLines: [
      "// Each Markdown file here is a ticket. It starts when its status is todo and it has an agent-* label.",
      `tickets: { directory: ${quoted(withTilde(directory))} },`,
    ],
    finish: async ({ agent, repository }) => planFolder(directory, agent, repository),
  };
}

function checkTickets(directory: string): Check[] {
  const tickets = toTickets(scan(directory).map(readTicketFile), new Set());
  return [
    { name: "Tickets", result: "pass", detail: `${tickets.length} in ${directory}` },
    ...tickets.flatMap(({ identifier, problem }): Check[] =>
      problem ? [{ name: `Ticket ${identifier}`, result: "warn", detail: "It is held", remedy: problem }] : [],
    ),
  ];
}

export const markdownSetup: TrackerSetup<{ directory: string }> = {
  interview,
  check: ({ options }) => trying("Tickets", async () => checkTickets(options.directory)),
  whoami: async ({ options }) => ({ rows: [["Tickets", `${options.directory}, which needs no key`]] }),
};
