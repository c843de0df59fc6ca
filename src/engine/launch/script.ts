import type { Command, FileWrite, Host } from "../../model/host.ts";
import { runPaths } from "../../model/run-paths.ts";
import type { Progress } from "../../model/world.ts";
import { execScript, quote, shellLine } from "../../os/shell.ts";

export interface LaunchFiles {
  script: string;
  /** The script appends a line here at each stage. No sandbox can reach it, so it is fact, not a claim. */
  notes: string;
  installLog: string;
  /** They hold secrets, and remove themselves as they start. */
  steps: { install: string; agent: string };
}

export function launchFiles(host: Host, run: string, sequence: number): LaunchFiles {
  const { control } = runPaths(host.stateDir, run);
  // An install step may print its secrets, so where those are kept off the disk, its log is too.
  const secretsOnDisk = host.secretDir.startsWith(`${host.stateDir}/`);
  return {
    script: `${control}/launch-${sequence}.sh`,
    notes: `${control}/launch-${sequence}.notes`,
    installLog: secretsOnDisk ? `${control}/install.log` : `${host.secretDir}/${run}.install.log`,
    steps: { install: `${host.secretDir}/${run}.install`, agent: `${host.secretDir}/${run}.agent` },
  };
}

export interface LaunchSteps {
  /** To make before anything is mounted. */
  directories: readonly string[];
  install: Command | undefined;
  /** On the host, however the install step ends. */
  aroundInstall: { before: Command; after: Command };
  agent: Command;
  /** On the host, once the agent has exited. */
  afterwards: Command;
  keepAwake?: Command;
}

/** A script's line that starts the command, if there is one, and goes on. */
export function inBackground(command: Command | undefined): string {
  return command ? `(${execScript(command)}) </dev/null >/dev/null 2>&1 &\n` : "";
}

export function stepFile(path: string, command: Command): FileWrite {
  return { path, content: `/bin/rm -f "$0"\n${execScript(command)}` };
}

export function runStep(path: string): string {
  return `/usr/bin/env -i TERM="\${TERM:-xterm-256color}" \${COLORTERM:+COLORTERM="$COLORTERM"} /bin/sh ${quote(path)}`;
}

function onHost(command: Command): string {
  return `(${execScript(command)}) </dev/null >/dev/null 2>&1`;
}

function installLines({ steps, installLog }: LaunchFiles, { aroundInstall }: LaunchSteps): string {
  return `note installing
${onHost(aroundInstall.before)}
code=$({ { ${runStep(steps.install)} 3>&- 4>&-; echo $? >&3; } </dev/null 2>&1 | tee ${quote(installLog)} >&4; } 3>&1)
${onHost(aroundInstall.after)}
if [ "$code" != 0 ]; then
  rm -f ${quote(steps.agent)}
  note install-failed "\${code:-130}"
  exit 1
fi`;
}

/** The script that a terminal runs. It needs no crew process, so a launch outlives the command that began it. */
export function launchScript(host: Host, files: LaunchFiles, steps: LaunchSteps): FileWrite[] {
  const script = `#!/bin/sh
PATH=${quote(host.env.PATH ?? "/usr/bin:/bin")}
note() { echo "$*" >>${quote(files.notes)}; }
note opened
# Ctrl-C is the step's to handle. A handler, unlike ignoring the signal, is not inherited.
trap : INT QUIT
${inBackground(steps.keepAwake)}${shellLine(["mkdir", "-p", ...steps.directories])}
${steps.install ? `{\n${installLines(files, steps)}\n} 4>&1` : ""}
note running
${runStep(files.steps.agent)}
code=$?
${onHost(steps.afterwards)}
note exited $code
exit $code
`;
  return [
    ...(steps.install ? [stepFile(files.steps.install, steps.install)] : []),
    stepFile(files.steps.agent, steps.agent),
    { path: files.script, content: script, mode: 0o700 },
  ];
}

const STAGES: readonly Progress["stage"][] = ["opened", "installing", "install-failed", "running", "exited"];

export function parseNotes(notes: string): Progress {
  // Only whole lines count: the last may be half written.
  const [word, code] = notes.split("\n").at(-2)?.split(" ") ?? [];
  const stage = STAGES.find((each) => each === word) ?? "none";
  const ended = stage === "exited" || stage === "install-failed";
  return { stage, exitCode: ended ? Number(code) : undefined };
}
