import type { Command, FileWrite, Host } from "../domain/host.ts";
import { runPaths } from "../domain/run-paths.ts";
import type { Terminal } from "../domain/terminal.ts";
import type { Progress } from "../domain/world.ts";
import { markText } from "../os/processes.ts";
import { execScript, quote, type ScriptInputs, scriptText, shellLine } from "../os/shell.ts";
import { AGENT_PART_BYTES, INSTALL_PART_BYTES, MARKS, type Recording } from "./recording.ts";
import agent from "./sh/agent.sh";
import launch from "./sh/launch.sh";
import recorderScript from "./sh/recorder.sh";

export interface LaunchFiles {
  script: string;
  /** The script appends a line here at each stage. No sandbox can reach it, so it is fact, not a claim. */
  notes: string;
  /** The part of the script that is recorded: from the start of the agent on. */
  agentScript: string;
  recorder: string;
  recordings: { install: Recording; agent: Recording };
  /** They hold secrets, and remove themselves as they start. */
  steps: { install: string; agent: string };
}

/** A step may print its secrets, so where those are kept off the disk, its output is too. */
export function recordsInMemory(host: Host): boolean {
  return !host.secretDir.startsWith(`${host.stateDir}/`);
}

export function launchFiles(host: Host, run: string, sequence: number): LaunchFiles {
  const { control } = runPaths(host.stateDir, run);
  const stem = recordsInMemory(host) ? `${host.secretDir}/${run}.` : `${control}/`;
  return {
    script: `${control}/launch-${sequence}.sh`,
    notes: `${control}/launch-${sequence}.notes`,
    agentScript: `${control}/launch-${sequence}.agent`,
    recorder: `${control}/record`,
    recordings: {
      install: { path: `${stem}install.log`, partBytes: INSTALL_PART_BYTES },
      agent: { path: `${stem}agent-${sequence}.log`, partBytes: AGENT_PART_BYTES },
    },
    steps: { install: `${host.secretDir}/${run}.install`, agent: `${host.secretDir}/${run}.agent` },
  };
}

export interface LaunchSteps {
  /** To make before anything is mounted. */
  directories: readonly string[];
  install: Command | undefined;
  agent: Command;
  /** On the host, once the agent has exited. */
  afterwards: Command;
  keepAwake?: Command;
  record: Terminal["record"];
}

export function stepFile(host: Host, path: string, command: Command): FileWrite {
  return { path, content: `/bin/rm -f "$0"\n${markText(host, command.env?.CREW_RUN, "group")}${execScript(command)}` };
}

export function runStep(path: string): string {
  return `/usr/bin/env -i TERM="\${TERM:-xterm-256color}" \${COLORTERM:+COLORTERM="$COLORTERM"} /bin/sh ${quote(path)}`;
}

function onHost(command: Command): string {
  return `(${execScript(command)}) </dev/null >/dev/null 2>&1`;
}

function recorderOf({ recorder }: LaunchFiles, { path, partBytes }: Recording): string[] {
  return ["/bin/sh", recorder, path, String(partBytes)];
}

/** What both a launch's script and a job's begin with. */
export function openingInputs(
  host: Host,
  notes: string,
  directories: readonly string[],
  keepAwake?: Command,
): ScriptInputs<"search_path" | "notes" | "prepare"> {
  const prepare = `${keepAwake ? `${onHost(keepAwake)} &\n` : ""}${shellLine(["mkdir", "-p", ...directories])}`;
  return { search_path: host.env.PATH ?? "/usr/bin:/bin", notes, prepare };
}

/** The script that a terminal runs. It needs no crew process, so a launch outlives the command that began it. */
export function launchScript(host: Host, files: LaunchFiles, steps: LaunchSteps): FileWrite[] {
  const opening = openingInputs(host, files.notes, steps.directories, steps.keepAwake);
  const script = scriptText(launch, {
    ...opening,
    install: steps.install && runStep(files.steps.install),
    show_install: shellLine([...recorderOf(files, files.recordings.install), "show"]),
    agent_step: files.steps.agent,
    record: steps.record(files.agentScript, recorderOf(files, files.recordings.agent)),
  });
  const agentScript = scriptText(agent, {
    ...opening,
    agent: runStep(files.steps.agent),
    afterwards: onHost(steps.afterwards),
    recording: files.recordings.agent.path,
    start_mark: MARKS.start,
    end_mark: MARKS.end,
  });
  return [
    ...(steps.install ? [stepFile(host, files.steps.install, steps.install)] : []),
    stepFile(host, files.steps.agent, steps.agent),
    { path: files.recorder, content: recorderScript.text },
    { path: files.agentScript, content: agentScript },
    { path: files.script, content: `#!/bin/sh\n${script}`, mode: 0o700 },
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
