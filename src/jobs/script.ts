import type { Command, FileWrite, Host } from "../domain/host.ts";
import { runPaths } from "../domain/run-paths.ts";
import { quote, shellCommand, shellLine } from "../os/shell.ts";
import { inBackground, runStep, stepFile } from "./launch-script.ts";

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

// Run by the shell that then becomes the step, so that `$$` is the step and the step is not in the background,
// where it would ignore Ctrl-C. $1 is the notes file, $2 the step, $3 its seconds and $4 its output.
const WATCHDOG = `(left=$3
while sleep 1 && kill -0 $$; do
  left=$((left - 1))
  if [ $left -le 0 ]; then why=slow; elif [ $(wc -c <"$4") -gt ${MAX_OUTPUT_MEGABYTES * 1024 * 1024} ]; then why=loud; else continue; fi
  echo "$why $2" >>"$1"
  kill -KILL $$
  break
done) >/dev/null 2>&1 &`;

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
    const values = [files.notes, String(index), String(Math.ceil(limitSeconds)), output];
    const guarded = shellCommand(`${WATCHDOG}\nexec ${runStep(files.step(index))}`, ...values);
    const errors = apart ? `2>${quote(files.errors(index))}` : "2>&1";
    const stop = needed ? "[ $code = 0 ] || finish\n" : "";
    return `$own_group ${shellLine(guarded.argv)} >${quote(output)} ${errors}\ncode=$?\nnote step ${index} $code\n${stop}`;
  });
  const script = `#!/bin/sh
PATH=${quote(host.env.PATH ?? "/usr/bin:/bin")}
TERM=dumb
export TERM
# A step that signals its whole process group, as "kill 0" does, must not end this script.
if command -v setsid >/dev/null; then own_group=setsid; else own_group=; set -m; fi
note() { echo "$*" >>${quote(files.notes)}; }
finish() { ${shellLine(["rm", "-f", ...steps.map((_, index) => files.step(index))])}; note ended; exit; }
${inBackground(keepAwake)}${shellLine(["mkdir", "-p", ...directories])}
${lines.join("")}finish
`;
  return [
    ...steps.map(({ command }, index) => stepFile(files.step(index), command)),
    { path: files.script, content: script },
  ];
}

/** Starts the script in a process group of its own, so that it outlives crew. macOS has no setsid. */
export function detached(path: string, token: string): Command {
  const script = `exec </dev/null >/dev/null 2>&1
if command -v setsid; then exec setsid -f /bin/sh "$1"; fi
set -m
nohup /bin/sh "$1" &`;
  return { ...shellCommand(script, path), env: { CREW_RUN: token } };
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
