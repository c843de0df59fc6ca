import { badInput } from "../../domain/errors.ts";
import { SUPERVISOR_NAME } from "../../egress/supervisor.ts";
import type { Crew } from "../../engine/crew.ts";
import { execOrThrow } from "../../os/exec.ts";
import { groupBy } from "../../os/group.ts";
import { shellCommand } from "../../os/shell.ts";
import { oneLine } from "../../os/text.ts";

const LIST = 'echo $$; exec ps -ww -U "$1" -o pid= -o ppid= -o pgid= -o tpgid= -o etime= -o args=';
const LAUNCH_SCRIPT = /^\S*sh .*\/work\/([^/]+)\/control\/launch-\d+\.sh$/;
const AGENT_PROGRAM = /^(\S*node )?(\S*\/)?(claude|codex)( |$)/;

export interface TreeProcess {
  pid: number;
  parent: number;
  group: number;
  elapsed: string;
  command: string;
  depth: number;
  /** What would go down with its group, if that must not be interrupted. */
  vital: string | undefined;
}

/** `foreground` is the group that has the process's terminal. */
type Listed = Omit<TreeProcess, "depth" | "vital"> & { foreground: number };

function parse(line: string): Listed[] {
  const [, ids, elapsed = "", command = ""] = /^\s*(\d+ +\d+ +\d+ +-?\d+) +(\S+) +(.*)$/.exec(line) ?? [];
  if (ids === undefined) return [];
  const [pid = 0, parent = 0, group = 0, foreground = 0] = ids.split(/ +/).map(Number);
  return [{ pid, parent, group, foreground, elapsed, command: command.trimEnd() }];
}

function vitalGroups(all: readonly Listed[]): Map<number, string> {
  const groups = new Map<number, string>();
  for (const { group, command } of all) {
    if (/^(\S*\/)?tmux[ :]/.test(command)) groups.set(group, "tmux");
    else if (/^(\S*\/)?sshd\b/.test(command)) groups.set(group, "sshd");
    else if (command.endsWith(` ${SUPERVISOR_NAME}`)) groups.set(group, "the allow-list proxy");
    else if (AGENT_PROGRAM.test(command)) groups.set(group, "an agent");
  }
  for (const { group, foreground, command } of all) {
    const run = LAUNCH_SCRIPT.exec(command)?.[1];
    // An agent may have moved to a group of its own, and taken the terminal with it.
    if (run !== undefined) for (const each of [group, foreground]) groups.set(each, `${run.toUpperCase()}'s agent`);
  }
  return groups;
}

/** The user's processes on a runner, each after its parent, without those of this command's own link. */
export async function processTree(crew: Crew, runner: string): Promise<TreeProcess[]> {
  const host = await (await crew.runner(runner)).connect();
  const output = await execOrThrow(
    host,
    shellCommand(LIST, `${host.uid}`),
    `Could not list the processes on ${runner}`,
  );
  const [self, ...lines] = output.split("\n");
  const listed = lines.flatMap(parse);
  const ownGroup = listed.find(({ pid }) => pid === Number(self))?.group;
  const all = listed.filter(({ group }) => group !== ownGroup && group !== 0);
  const vital = vitalGroups(all);
  const pids = new Set(all.map(({ pid }) => pid));
  const children = groupBy(all, ({ parent }) => (pids.has(parent) ? parent : 0));
  const below = (parent: number, depth: number): TreeProcess[] =>
    (children.get(parent) ?? []).flatMap(({ foreground: _, ...each }) => [
      { ...each, command: crew.redact(each.command), depth, vital: vital.get(each.group) },
      ...below(each.pid, depth + 1),
    ]);
  return below(0, 0);
}

/** Sends SIGINT to the group that a person typed, unless it is vital. Gives the group's first process. */
export async function interruptGroup(
  crew: Crew,
  typed: string,
  options: { runner?: string; dryRun?: boolean },
): Promise<TreeProcess> {
  const { runner = crew.config.remote.runnerName } = options;
  const hint = `\`crew remote ps${options.runner ? ` ${runner}` : ""}\` shows each process's group.`;
  const group = Number(typed);
  // To `kill`, the groups 0 and 1 mean the caller's own and everything.
  if (!/^\d{1,9}$/.test(typed) || group < 2) throw badInput(`"${oneLine(typed)}" is not a process group's id`, hint);
  const member = (await processTree(crew, runner)).find((each) => each.group === group);
  const host = await (await crew.runner(runner)).connect();
  if (member === undefined) throw badInput(`${host.user} has no process group ${group} on ${runner}`, hint);
  if (member.vital !== undefined) {
    const remedy = `Choose a tool's own group: ${hint} \`crew pause\` stops an agent.`;
    throw badInput(`${group} is the group of ${member.vital}, so it was not interrupted`, remedy);
  }
  const interrupt = shellCommand('kill -s INT -- "-$1"', `${group}`);
  if (!options.dryRun) await execOrThrow(host, interrupt, `Could not interrupt group ${group} on ${runner}`);
  return member;
}
