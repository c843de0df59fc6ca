import { knownModel } from "../../../app/new-ticket.ts";
import { loadConfig } from "../../../app/open.ts";
import { modelsToTry, SELFTEST_STEPS, type Selftest, type SelftestStep, tryAgent } from "../../../app/selftest.ts";
import { badInput } from "../../../domain/errors.ts";
import { inert } from "../../../os/text.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { styled } from "../../terminal/style.ts";
import type { Handler } from "../command.ts";
import { untilInterrupted } from "../signals.ts";

interface Options {
  agent?: string[];
  timeout?: string;
  json?: boolean;
  dryRun?: boolean;
}

const DEFAULT_TIMEOUT_SECONDS = 180;
const MAX_TIMEOUT_SECONDS = 3600;

function secondsOf(typed: string | undefined): number {
  const seconds = Number(typed ?? DEFAULT_TIMEOUT_SECONDS);
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return seconds;
  throw badInput(`--timeout ${typed} is not a length of time`, `Give the seconds, up to ${MAX_TIMEOUT_SECONDS}.`);
}

function renderEnding({ model, failed, seconds }: Selftest): string {
  if (failed === undefined) return `${model} passed in ${seconds} s.`;
  const screen = failed.screen === "" ? "" : `\nIts last screen:\n${failed.screen.replace(/^/gm, "  | ")}`;
  return `${styled("red", "FAIL")}  ${inert(`${SELFTEST_STEPS[failed.step]}: ${failed.problem}${screen}\n${model} failed at the step "${failed.step}".`)}`;
}

export const selftest: Handler<Options> = async (_, { agent, timeout, json, dryRun }) => {
  const timeoutSeconds = secondsOf(timeout);
  const { config } = await loadConfig();
  const models = [...new Set(agent?.map((name) => knownModel(name, config)) ?? (await modelsToTry(config)))];
  if (dryRun) {
    if (json) printJson({ models });
    else say(`Would have each of these edit and commit one file in a throw-away repository: ${models.join(", ")}.`);
    return 0;
  }
  const show = json ? (): void => {} : print;
  const onStep = (step: SelftestStep): void => show(`${styled("green", "ok  ")}  ${SELFTEST_STEPS[step]}`);
  const unconfined = config.sandbox.kind === "none" ? ', unconfined as sandbox.kind "none" asks' : "";
  const stop = untilInterrupted();
  const trials: Selftest[] = [];
  for (const model of models) {
    if (stop.aborted) break;
    show(
      `${trials.length > 0 ? "\n" : ""}${styled("bold", model)}: one small edit in a throw-away repository${unconfined}`,
    );
    const trial = await withProgress(`Trying ${model}`, () =>
      tryAgent(config, model, { timeoutSeconds, stop, onStep }),
    );
    trials.push(trial);
    show(renderEnding(trial));
  }
  const ok = trials.length === models.length && trials.every((trial) => trial.ok);
  if (json) printJson({ ok, trials });
  return ok ? 0 : 1;
};
