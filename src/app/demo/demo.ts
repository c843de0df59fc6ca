import { cpSync } from "node:fs";
import { join } from "node:path";
import type { Config } from "../../config/schema.ts";
import { explain } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { isIn, needsPerson, type Run, worktreeOf } from "../../domain/run.ts";
import type { Crew } from "../../engine/crew.ts";
import { requireAgent } from "../../engine/launch/agent.ts";
import { Loop } from "../../engine/loop.ts";
import { mergeInSample } from "../../git/sample.ts";
import { requireReady } from "../../jobs/workspace.ts";
import { packageRoot } from "../../os/paths.ts";
import { shellLine } from "../../os/shell.ts";
import { announceWatching } from "../../store/watcher.ts";
import type { CrewOptions } from "../open.ts";
import { type CrewView, viewOf } from "../view.ts";
import { DEMO_TICKETS } from "./sample.ts";
import type { ThrowAway } from "./throw-away.ts";

const SCRIPTED = "scripted";
const BLOCKERS = new Set(DEMO_TICKETS.flatMap(({ blockedBy }) => blockedBy ?? []));

function scriptedConfig({ root }: ThrowAway): Partial<Config> {
  const directory = join(root, "agent");
  const program = join(directory, "scripted-demo-agent.mjs");
  cpSync(join(packageRoot(), "dist/demo-agent.mjs"), program);
  const definitions = { [SCRIPTED]: { cmd: shellLine([process.execPath, program]) } };
  return { models: { default: SCRIPTED, definitions }, sandbox: { readable: [directory] } };
}

/** The demo's crew, with its tickets filed. Only the scripted agent may do without a sandbox. */
export async function openDemo(
  sample: ThrowAway,
  agent: string | undefined,
  print: CrewOptions["print"],
): Promise<Crew> {
  const model = agent?.toLowerCase() ?? SCRIPTED;
  const config = agent
    ? { models: { default: model, definitions: { [model]: { cmd: model } } } }
    : scriptedConfig(sample);
  for (const ticket of DEMO_TICKETS) sample.addTicket(ticket, model);
  const crew = sample.open(config, print, agent === undefined ? undefined : {});
  const site = await crew.site(LOCAL_HOST);
  // A missing terminal is no reason to go on without a sandbox.
  await Promise.all([requireAgent(site, model), site.terminal.list()]);
  try {
    await requireReady(site);
    return crew;
  } catch (error) {
    if (agent !== undefined) throw error;
    print("warn", `The scripted agent runs WITHOUT a sandbox, which a real agent never would. ${explain(error)}`);
    return sample.open({ ...config, sandbox: { kind: "none" } }, print);
  }
}

/**
 * Works the tickets until each is delivered, merging those that block others as a reviewer would. Gives the last
 * view, and whether all got there; a run that needs a person ends it early.
 */
export async function playDemo(
  crew: Crew,
  sample: ThrowAway,
  stop: AbortSignal,
  onView: (view: CrewView) => void,
): Promise<{ view: CrewView; delivered: boolean }> {
  const over = new AbortController();
  const merged = new Set<string>();
  let delivered = false;

  async function merge(run: Run): Promise<void> {
    merged.add(run.ticket.identifier);
    crew.log.info(
      `${run.ticket.identifier}: the demo merges it, as a reviewer would, which frees the ticket that it blocks`,
    );
    await sample.git(mergeInSample(worktreeOf(run).branch));
    await (await crew.tracker()).move(run.ticket, "done");
  }

  const loop = new Loop(crew, {
    watchUntil: AbortSignal.any([stop, over.signal]),
    onPass: (pass) => {
      onView(viewOf(crew, pass));
      // A person may file more tickets on the board meanwhile.
      const runs = pass.world.runs.filter((run) =>
        DEMO_TICKETS.some((each) => each.identifier === run.ticket.identifier),
      );
      const inReview = runs.filter((run) => isIn(run, "in-review") && run.attempt.reported.status === "inReview");
      const toMerge = inReview.filter(({ ticket }) => BLOCKERS.has(ticket.identifier));
      for (const run of toMerge)
        if (!merged.has(run.ticket.identifier)) merge(run).catch((error: unknown) => over.abort(error));
      delivered =
        inReview.length === runs.length && runs.length === DEMO_TICKETS.length - BLOCKERS.size && toMerge.length === 0;
      if (delivered || runs.some(needsPerson)) over.abort(null);
    },
  });
  process.once("exit", await announceWatching(crew.stateDir));
  const pass = await loop.run();
  await loop.idle();
  if (over.signal.reason) throw over.signal.reason;
  return { view: viewOf(crew, pass), delivered };
}

/** So that what a person does on the board after the tickets are played has its effect. */
export async function keepWorking(crew: Crew, stop: AbortSignal): Promise<void> {
  const loop = new Loop(crew, { watchUntil: stop });
  await loop.run();
  await loop.idle();
}
