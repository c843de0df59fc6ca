import { processTree, type TreeProcess } from "../../../../app/remote/processes.ts";
import { CrewError } from "../../../../domain/errors.ts";
import type { Host } from "../../../../domain/host.ts";
import type { Crew } from "../../../../engine/crew.ts";
import { execOrThrow } from "../../../../os/exec.ts";
import { shellCommand } from "../../../../os/shell.ts";
import { oneLine } from "../../../../os/text.ts";
import { print, printJson, say } from "../../../terminal/output.ts";
import { headings, table, truncate } from "../../../terminal/table.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

async function look(crew: Crew, given: string | undefined): Promise<{ host: Host; tree: TreeProcess[] }> {
  const host = await (await crew.runner(given ?? crew.config.remote.runnerName)).connect();
  const tree = await processTree(host);
  return { host, tree: tree.map((each) => ({ ...each, command: crew.redact(each.command) })) };
}

export const ps: Handler<{ json?: boolean }> = ([given], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const { host, tree } = await look(crew, given);
    if (json) return void printJson({ runner: host.name, processes: tree });
    const rows = tree.map(({ pid, group, elapsed, depth, command, vital }) => [
      `${pid}`,
      `${group}`,
      elapsed,
      vital ?? "",
      `${"· ".repeat(depth)}${command}`,
    ]);
    print(
      table([headings("PID", "PGID", "TIME", "GROUP OF", "COMMAND"), ...rows], process.stdout.columns ?? 160).join(
        "\n",
      ),
    );
    return 0;
  });

export const interrupt: Handler<{ runner?: string; dryRun?: boolean }> = ([typed = ""], { runner, dryRun = false }) =>
  withCrew({ quiet: dryRun }, async (crew) => {
    const remedy = `\`crew remote ps${runner ? ` ${runner}` : ""}\` shows each process's group.`;
    // To `kill`, the groups 0 and 1 mean the caller's own and everything.
    if (!/^\d{1,9}$/.test(typed) || Number(typed) < 2) {
      throw new CrewError(`"${oneLine(typed)}" is not a process group's id`, { kind: "input", remedy });
    }
    const group = Number(typed);
    const { host, tree } = await look(crew, runner);
    const member = tree.find((each) => each.group === group);
    if (member === undefined) {
      throw new CrewError(`${host.user} has no process group ${group} on ${host.name}`, { kind: "input", remedy });
    }
    if (member.vital !== undefined) {
      throw new CrewError(`${group} is the group of ${member.vital}, so it was not interrupted`, {
        kind: "input",
        remedy: `Choose a tool's own group: ${remedy} \`crew pause\` stops an agent.`,
      });
    }
    const what = `group ${group} on ${host.name} (${truncate(oneLine(member.command), 80)})`;
    if (!dryRun)
      await execOrThrow(host, shellCommand('kill -s INT -- "-$1"', `${group}`), `Could not interrupt ${what}`);
    say(dryRun ? `SIGINT would go to ${what}.` : `Sent SIGINT to ${what}.`);
    return 0;
  });
