import { draftTicket, fileTicket } from "../../../engine/new-ticket.ts";
import { whyFiledTicketWaits } from "../../../engine/start-ticket.ts";
import { say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { currentRepository } from "../current-repository.ts";
import { withCrew } from "../session.ts";
import { startTicket } from "./setup.ts";

interface Options {
  repo?: string;
  agent?: string;
  reviewer?: string;
  rounds?: string;
  design?: boolean;
  dryRun?: boolean;
}

export const newTicket: Handler<Options> = (words, { repo, rounds, dryRun, ...team }) =>
  withCrew({ quiet: dryRun }, async (crew) => {
    const where = { repository: repo, fallbackRepository: currentRepository(crew.config.workspace) };
    const task = {
      text: words.join(" "),
      rounds: rounds === undefined ? undefined : Number(rounds),
      ...where,
      ...team,
    };
    const draft = draftTicket(task, crew.config);
    const waits = whyFiledTicketWaits(crew);
    if (dryRun) {
      const what = `Would file${waits ? "" : " and start"} "${draft.title}", labelled ${draft.labels.join(", ")}`;
      say(`${what}:\n\n${draft.description}`);
      return 0;
    }
    const ticket = await fileTicket(crew, draft);
    if (waits === undefined) return startTicket(crew, ticket, false);
    say(`Filed ${ticket.identifier}. ${waits}`);
    return 0;
  });
