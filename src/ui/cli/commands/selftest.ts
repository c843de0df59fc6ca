import { describeSystem, hasConfig, type MachineTest, tryMachine } from "../../../app/machine-test/machine-test.ts";
import { knownModel } from "../../../app/new-ticket.ts";
import { loadConfig } from "../../../app/open.ts";
import { modelsToTry, SELFTEST_STEPS, type Selftest, type SelftestStep, tryAgent } from "../../../app/selftest.ts";
import type { Check } from "../../../domain/check.ts";
import type { ResolvedConfig } from "../../../domain/config.ts";
import { badInput } from "../../../domain/errors.ts";
import { inert } from "../../../os/text.ts";
import { renderChecks } from "../../terminal/checks.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { styled } from "../../terminal/style.ts";
import type { Handler } from "../command.ts";
import { untilInterrupted } from "../signals.ts";

interface Options {
  machine?: boolean;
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

async function testMachine(
  config: ResolvedConfig | undefined,
  stop: AbortSignal,
  show: (text: string) => void,
): Promise<MachineTest> {
  const system = await describeSystem();
  show(`${styled("bold", "This machine")}: ${inert(system)}`);
  const onChecks = (checks: Check[]): void => show(renderChecks(checks));
  const { ok, checks } = await withProgress("Trying this machine", () => tryMachine(config, { stop, onChecks }));
  const count = (result: Check["result"]): number => checks.filter((check) => check.result === result).length;
  const counts = `${count("pass")} ok, ${count("warn")} warn, ${count("fail")} FAIL`;
  show(`This machine ${stop.aborted ? "was not tried to the end" : ok ? "passed" : "failed"}: ${counts}.`);
  return { ok, system, checks };
}

export const selftest: Handler<Options> = async (_, { machine: isMachineAsked, agent, timeout, json, dryRun }) => {
  const timeoutSeconds = secondsOf(timeout);
  const triesMachine = isMachineAsked === true || agent === undefined;
  const triesAgents = !isMachineAsked || agent !== undefined;
  if (triesAgents && !hasConfig()) {
    throw badInput(
      "There is no config to name the agents",
      "Run `crew init` to write one. `crew selftest --machine` needs none.",
    );
  }
  const config = hasConfig() ? (await loadConfig()).config : undefined;
  const named =
    config && triesAgents ? (agent?.map((name) => knownModel(name, config)) ?? (await modelsToTry(config))) : [];
  const models = [...new Set(named)];
  if (dryRun) {
    if (json) printJson({ machine: triesMachine, models });
    if (!json && triesMachine)
      say("Would try this machine's sandbox, loopback, file watching, processes, terminal and service manager.");
    if (!json && triesAgents)
      say(`Would have each of these edit and commit one file in a throw-away repository: ${models.join(", ")}.`);
    return 0;
  }
  const show = json ? (): void => {} : print;
  const onStep = (step: SelftestStep): void => show(`${styled("green", "ok  ")}  ${SELFTEST_STEPS[step]}`);
  const unconfined = config?.sandbox.kind === "none" ? ', unconfined as sandbox.kind "none" asks' : "";
  const stop = untilInterrupted();
  const machine = triesMachine ? await testMachine(config, stop, show) : undefined;
  const trials: Selftest[] = [];
  for (const model of models) {
    if (stop.aborted || config === undefined) break;
    show(
      `${machine || trials.length > 0 ? "\n" : ""}${styled("bold", model)}: one small edit in a throw-away repository${unconfined}`,
    );
    const trial = await withProgress(`Trying ${model}`, () =>
      tryAgent(config, model, { timeoutSeconds, stop, onStep }),
    );
    trials.push(trial);
    show(renderEnding(trial));
  }
  const ok = machine?.ok !== false && trials.length === models.length && trials.every((trial) => trial.ok);
  if (json) printJson({ ok, machine, trials });
  return ok ? 0 : 1;
};
