import type { Host } from "../../domain/host.ts";
import { SUPERVISOR_NAME } from "../../egress/supervisor.ts";
import { execOrThrow } from "../../os/exec.ts";
import { shellCommand } from "../../os/shell.ts";

const LIST = 'echo $$; exec ps -ww -U "$1" -o pid= -o ppid= -o pgid= -o tpgid= -o etime= -o args=';
const LAUNCH_SCRIPT = /^\S*sh .*\/work\/([^/]+)\/control\/launch-\d+\.sh$/;
const AGENT_PROGRAM = /^(\S*node )?(\S*\/)?(claude|codex)( |$)/;

interface Listed {
  pid: number;
  parent: number;
  group: number;
  /** The group that has the process's terminal. */
  foreground: number;
  elapsed: string;
  command: string;
}

export interface TreeProcess extends Omit<Listed, "foreground"> {
  depth: number;
  /** What would go down with its group, if that must not be interrupted. */
  vital: string | undefined;
}

function parse(line: string): Listed[] {
  const [, pid, parent, group, foreground, elapsed = "", command] =
    /^\s*(\d+) +(\d+) +(\d+) +(-?\d+) +(\S+) +(.*)$/.exec(line) ?? [];
  if (command === undefined) return [];
  return [
    {
      pid: Number(pid),
      parent: Number(parent),
      group: Number(group),
      foreground: Number(foreground),
      elapsed,
      command: command.trimEnd(),
    },
  ];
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
export async function processTree(host: Host): Promise<TreeProcess[]> {
  const output = await execOrThrow(
    host,
    shellCommand(LIST, `${host.uid}`),
    `Could not list the processes on ${host.name}`,
  );
  const [self, ...lines] = output.split("\n");
  const listed = lines.flatMap(parse);
  const ownGroup = listed.find(({ pid }) => pid === Number(self))?.group;
  const all = listed.filter(({ group }) => group !== ownGroup && group !== 0);
  const vital = vitalGroups(all);
  const pids = new Set(all.map(({ pid }) => pid));
  const children = new Map<number, Listed[]>();
  for (const each of all) {
    const parent = pids.has(each.parent) ? each.parent : 0;
    children
      .set(parent, children.get(parent) ?? [])
      .get(parent)
      ?.push(each);
  }
  const below = (parent: number, depth: number): TreeProcess[] =>
    (children.get(parent) ?? []).flatMap(({ foreground: _, ...each }) => [
      { ...each, depth, vital: vital.get(each.group) },
      ...below(each.pid, depth + 1),
    ]);
  return below(0, 0);
}
