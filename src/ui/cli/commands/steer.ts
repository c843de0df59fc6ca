import { text as readAll } from "node:stream/consumers";
import PQueue from "p-queue";
import type { Command, Outcome, RunCommand } from "../../../app/commands/command.ts";
import { execute } from "../../../app/commands/execute.ts";
import type { Crew } from "../../../app/crew.ts";
import { badInput, CrewError, explain } from "../../../domain/errors.ts";
import { runName } from "../../../domain/run.ts";
import { inert } from "../../../os/text.ts";
import { withCommands } from "../../../text/remedies.ts";
import { printLogLine, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import type { Handler } from "../command.ts";
import { currentRepository } from "../current-repository.ts";
import { withCrew } from "../session.ts";

type DryRun = { dryRun?: boolean };

const MAX_AT_ONCE = 4;

/** Outcomes that are errors, and go where those do. */
const ERRORS = ["not-started", "undelivered"];

/** Gives the exit code. */
function show({ reason, ticket = "", notes = [], failed }: Outcome): number {
  const words = [withCommands(reason, ticket), ...notes].join("\n");
  if (ERRORS.includes(reason.code)) throw new CrewError(words);
  say(words);
  return failed ? 1 : 0;
}

export async function carryOut(crew: Crew, command: Command, dryRun: boolean | undefined): Promise<number> {
  const request = { actor: { via: "cli", name: crew.machine }, dryRun } as const;
  const doing = "ticket" in command ? `Working on ${command.ticket}` : "Working";
  return show(await withProgress(doing, () => execute(crew, command, request)));
}

function sending<Options extends DryRun>(
  commandOf: (args: string[], options: Options, crew: Crew, configPath: string) => Command | Promise<Command>,
): Handler<Options> {
  return (args, options) =>
    withCrew({ quiet: options.dryRun }, async (crew, configPath) =>
      carryOut(crew, await commandOf(args, options, crew, configPath), options.dryRun),
    );
}

export const pause = sending(([ticket]) =>
  ticket === undefined ? { action: "hold-launches", held: true } : { action: "pause", ticket },
);

export const resume = sending(([ticket]) =>
  ticket === undefined ? { action: "hold-launches", held: false } : { action: "resume", ticket },
);

/** Side by side, and reported in the order given. One that is refused or fails stops no other. */
async function carryOutAll(crew: Crew, commands: RunCommand[], dryRun: boolean | undefined): Promise<number> {
  const queue = new PQueue({ concurrency: MAX_AT_ONCE });
  const request = { actor: { via: "cli", name: crew.machine }, dryRun } as const;
  const results = await withProgress(`Working on ${commands.length} tickets`, () =>
    Promise.allSettled(commands.map((command) => queue.add(() => execute(crew, command, request)))),
  );
  const failed = commands.filter(({ ticket }, index) => {
    const result = results[index] as (typeof results)[number];
    if (result.status === "fulfilled") return show(result.value) !== 0;
    const words = inert(crew.redact(explain(result.reason)));
    printLogLine("error", words.toLowerCase().includes(ticket.toLowerCase()) ? words : `${inert(ticket)}: ${words}`);
    return true;
  });
  if (failed.length === 0) return 0;
  say(`${failed.length} of ${commands.length} did not go through: ${failed.map(({ ticket }) => ticket).join(", ")}.`);
  return 1;
}

export const approve: Handler<DryRun & { commit?: string; anyway?: boolean }> = (given, { commit, anyway, dryRun }) => {
  const tickets = [...new Map(given.map((ticket) => [runName(ticket), ticket])).values()];
  if (commit !== undefined && tickets.length > 1)
    throw badInput("--commit goes with one ticket", "Approve each by itself, or leave it out.");
  const commandOf = (ticket = ""): RunCommand => ({ action: anyway ? "overrule" : "approve", ticket, commit });
  return withCrew({ quiet: dryRun }, (crew) =>
    tickets.length > 1
      ? carryOutAll(crew, tickets.map(commandOf), dryRun)
      : carryOut(crew, commandOf(tickets[0]), dryRun),
  );
};

export const reject = sending(([ticket = "", ...why]) => ({ action: "reject", ticket, text: why.join(" ") }));

export const send = sending(async ([ticket = "", ...words]) => {
  const text = words.join(" ");
  return { action: "send", ticket, text: text === "-" ? await readAll(process.stdin) : text };
});

export const setup = sending(([ticket = ""], _options, _crew, configPath) => {
  say(`Config: ${configPath}`);
  return { action: "start", ticket };
});

export const newTicket = sending<
  DryRun & { repo?: string; agent?: string; reviewer?: string; rounds?: string; design?: boolean }
>((words, { repo, rounds, agent, reviewer, design }, { config }) => ({
  action: "new",
  text: words.join(" "),
  repository: repo,
  fallbackRepository: currentRepository(config.workspace),
  rounds: rounds === undefined ? undefined : Number(rounds),
  ...{ agent, reviewer, design },
}));

export const allow: Handler<DryRun> = async ([host = ""], { dryRun }) => {
  const open = (): Promise<Crew> => withCrew({ quiet: true, onlyLooks: true }, async (crew) => crew);
  return show(await (await import("../../../app/commands/allow.ts")).allowWithoutCrew(open, host, dryRun));
};
