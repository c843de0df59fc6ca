import { randomBytes } from "node:crypto";
import { requirePass } from "../domain/check.ts";
import type { ResolvedConfig } from "../domain/config.ts";
import { CrewError, explain } from "../domain/errors.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import { checkoutOf, isIn, needsPerson, type Run, runName, worktreeOf } from "../domain/run.ts";
import type { Crew } from "../engine/crew.ts";
import { Loop } from "../engine/loop.ts";
import { runOutput } from "../engine/output.ts";
import { lastLines } from "../os/text.ts";
import { localHost } from "../wiring.ts";
import { createThrowAway, type ThrowAway } from "./demo/throw-away.ts";
import { installedModels } from "./doctor/models.ts";
import { agentsOn } from "./sites.ts";

/** In order, each with what passing it means. */
export const SELFTEST_STEPS = {
  agent: "the agent runs",
  sandbox: "the sandbox starts",
  terminal: "the terminal answers",
  launch: "it starts in its worktree",
  commit: "it commits",
  finish: "it ends its turn",
  result: "the commit holds the edit",
} as const;
export type SelftestStep = keyof typeof SELFTEST_STEPS;

export interface Selftest {
  model: string;
  ok: boolean;
  passed: SelftestStep[];
  failed?: { step: SelftestStep; problem: string; screen: string };
  seconds: number;
}

export interface SelftestOptions {
  timeoutSeconds: number;
  stop: AbortSignal;
  onStep(step: SelftestStep): void;
}

const FILE = "selftest.txt";
const SCREEN_LINES = 30;
const STEPS = Object.keys(SELFTEST_STEPS) as SelftestStep[];

async function checkSite(crew: Crew, model: string, reach: (step: SelftestStep) => void): Promise<void> {
  const site = await crew.site(LOCAL_HOST);
  requirePass(await (await site.agent(model)).check());
  reach("agent");
  requirePass([await site.sandbox.check()]);
  reach("sandbox");
  await site.terminal.list();
  reach("terminal");
}

function lastStepReached(run: Run, head = checkoutOf(run).head): SelftestStep {
  if (isIn(run, "in-review")) return "finish";
  if (head !== undefined && head !== checkoutOf(run).base?.commit) return "commit";
  return run.attempt.started || run.attempt.launch?.startedAt !== undefined ? "launch" : "terminal";
}

/** Works the ticket to its end. Rejects with the reason when that is anything but delivery. */
async function work(
  crew: Crew,
  identifier: string,
  options: SelftestOptions,
  reach: (step: SelftestStep) => void,
): Promise<Run> {
  const name = runName(identifier);
  const over = new AbortController();
  const timer = setTimeout(
    () => over.abort(`it was not over after ${options.timeoutSeconds} s`),
    options.timeoutSeconds * 1000,
  );
  const loop = new Loop(crew, {
    only: { name, ticket: await (await crew.tracker()).get(identifier) },
    watchUntil: AbortSignal.any([options.stop, over.signal]),
    onPass: ({ world, failures }) => {
      const run = world.runs.find((each) => each.name === name);
      if (run) reach(lastStepReached(run));
      if (run && (needsPerson(run) || isIn(run, "in-review", "waiting", "paused")))
        over.abort(run.state.reason.message);
      if (failures[0]) over.abort(failures[0].reason);
    },
  });
  await loop.run().finally(() => clearTimeout(timer));
  await loop.idle();
  const run = crew.runs.get(name);
  if (run && isIn(run, "in-review")) return run;
  // The last pass may have come before the agent's commit was imported.
  const worktree = run && checkoutOf(run).worktree;
  const synced = worktree && (await (await crew.site(LOCAL_HOST)).worktrees.sync(worktree).catch(() => undefined));
  if (run && synced) reach(lastStepReached(run, synced.commit));
  throw new CrewError(over.signal.aborted ? String(over.signal.reason) : "interrupted");
}

async function requireEdit(sample: ThrowAway, run: Run, word: string): Promise<void> {
  const committed = await sample.git({ argv: ["git", "show", `${worktreeOf(run).branch}:${FILE}`] }).catch(() => "");
  if (!committed.includes(word))
    throw new CrewError(`${FILE} on its branch does not hold the word that the ticket gave`);
}

/** Has one agent edit and commit a file, as it would for a ticket, and removes all that this made. */
export async function tryAgent(own: ResolvedConfig, model: string, options: SelftestOptions): Promise<Selftest> {
  const startedAt = performance.now();
  const word = randomBytes(4).toString("hex");
  const identifier = `SELFTEST-${process.pid}`;
  const passed: SelftestStep[] = [];
  const reach = (step: SelftestStep): void => {
    for (const each of STEPS.slice(passed.length, STEPS.indexOf(step) + 1)) {
      passed.push(each);
      options.onStep(each);
    }
  };
  const sample = await createThrowAway({ [FILE]: "replace me\n" });
  let crew: Crew | undefined;
  let failed: Selftest["failed"];
  try {
    const description = `In shop, replace the content of ${FILE} with the word ${word} and commit that. There is nothing else to read, run or test.`;
    sample.addTicket({ identifier, title: "Change one file", description }, model);
    crew = sample.open({ delivery: "branch", orchestrator: { retries: 0 } }, () => {}, { own });
    await checkSite(crew, model, reach);
    await requireEdit(sample, await work(crew, identifier, options, reach), word);
    reach("result");
  } catch (error) {
    const run = crew?.runs.get(runName(identifier));
    const screen = crew && run ? (await runOutput(crew, run)).screen || (run.attempt.lastFailure?.output ?? "") : "";
    failed = {
      step: STEPS[passed.length] ?? "result",
      problem: explain(error),
      screen: lastLines(screen, SCREEN_LINES),
    };
  } finally {
    await sample.dispose(crew);
  }
  return {
    model,
    ok: failed === undefined,
    passed,
    failed,
    seconds: Math.round((performance.now() - startedAt) / 1000),
  };
}

/** The default model is among them even when it is missing, since no ticket could start. */
export async function modelsToTry(config: ResolvedConfig): Promise<string[]> {
  return [config.models.default, ...(await installedModels(config, agentsOn(localHost(), config)))];
}
