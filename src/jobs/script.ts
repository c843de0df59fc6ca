import type { Command, FileWrite, Host } from "../domain/host.ts";
import { runPaths } from "../domain/run-paths.ts";
import { markText } from "../os/processes.ts";
import { quote, scriptCommand, scriptText, shellLine } from "../os/shell.ts";
import { openingInputs, runStep, stepFile } from "./launch-script.ts";
import job from "./sh/job.sh";
import start from "./sh/start.sh";

const MAX_OUTPUT_MEGABYTES = 256;

export interface JobStep {
  command: Command;
  limitSeconds: number;
  /** Keeps stderr apart from stdout. */
  apart?: boolean;
  /** The later steps do not run if this one fails. */
  needed?: boolean;
  /** Its output is not kept, since it may show a secret. */
  silent?: boolean;
}

export interface JobFiles {
  script: string;
  notes: string;
  output(step: number): string;
  errors(step: number): string;
  /** It may hold secrets, and removes itself as it starts. */
  step(step: number): string;
}

export function jobFiles(host: Host, run: string, id: number): JobFiles {
  const stem = `${runPaths(host.stateDir, run).control}/job-${id}`;
  return {
    script: `${stem}.sh`,
    notes: `${stem}.notes`,
    output: (step) => `${stem}-${step}.out`,
    errors: (step) => `${stem}-${step}.err`,
    step: (step) => `${host.secretDir}/${run}.job-${id}-${step}`,
  };
}

/** A script that runs the steps in order, each under its own limits, and needs no crew process. */
export function jobScript(
  host: Host,
  files: JobFiles,
  directories: readonly string[],
  steps: readonly JobStep[],
  keepAwake?: Command,
): FileWrite[] {
  const lines = steps.map(({ limitSeconds, apart, needed, silent }, index) => {
    const output = silent ? "/dev/null" : files.output(index);
    const call = `step ${index} ${Math.ceil(limitSeconds)} ${shellLine([output, runStep(files.step(index))])}`;
    const errors = apart ? `2>${quote(files.errors(index))}` : "2>&1";
    const stop = needed ? "[ $code = 0 ] || finish\n" : "";
    return `${call} >${quote(output)} ${errors}; code=$?; note step ${index} $code\n${stop}`;
  });
  const beginning = scriptText(job, {
    ...openingInputs(host, files.notes, directories, keepAwake),
    clean_up: shellLine(["rm", "-f", ...steps.map((_, index) => files.step(index))]),
    max_bytes: MAX_OUTPUT_MEGABYTES * 1024 * 1024,
  });
  const mark = markText(host, steps.find(({ command }) => command.env?.CREW_RUN)?.command.env?.CREW_RUN, "shell");
  return [
    ...steps.map(({ command }, index) => stepFile(host, files.step(index), command)),
    { path: files.script, content: `${mark}${beginning}${lines.join("")}finish\n` },
  ];
}

/** Starts the script so that it outlives crew. */
export function detached(path: string, token: string): Command {
  return { ...scriptCommand(start, {}, path), env: { CREW_RUN: token } };
}

export function hasEnded(notes: string): boolean {
  return /^ended$/m.test(notes);
}

/** How a step ended, in words; undefined when it never ran. */
export function stepEnding(notes: string, step: number): { exitCode: number; words: string } | undefined {
  const code = new RegExp(`^step ${step} (\\d+)$`, "m").exec(notes)?.[1];
  if (code === undefined) return undefined;
  const lines = notes.split("\n");
  const exitCode = Number(code);
  if (exitCode !== 0 && lines.includes(`slow ${step}`)) return { exitCode, words: "it timed out" };
  if (exitCode !== 0 && lines.includes(`loud ${step}`))
    return { exitCode, words: `it printed over ${MAX_OUTPUT_MEGABYTES} MB` };
  return { exitCode, words: `exit code ${exitCode}` };
}
