import type { Check } from "../../../domain/check.ts";
import { explain } from "../../../domain/errors.ts";
import type { Command, Host } from "../../../domain/host.ts";
import type { Terminal, TerminalListing } from "../../../domain/terminal.ts";
import { batched } from "../../../os/batch.ts";
import { crewMarks, stamp } from "../common/marks.ts";
import { messageParts, noTerminal, notListening, plainScreen } from "../common/text.ts";
import { INSTALL_TMUX, isTargetGone, READ_COMMANDS, tmux, tmuxEnvironment, tmuxFailure } from "./client.ts";
import {
  deliver,
  type Opening,
  REFUSED,
  record,
  releaseServer,
  removePanes,
  renameWindow,
  SESSION,
} from "./commands.ts";
import { openAll } from "./open.ts";
import { type Pane, type Survey, survey } from "./panes.ts";
import { sessionOf } from "./view.ts";

async function check(host: Host): Promise<Check> {
  const name = "terminal";
  const result = await tmux(host, ["-V"]);
  if (result.exitCode !== 0) {
    return { name, result: "fail", detail: tmuxFailure("start", result).message, remedy: INSTALL_TMUX };
  }
  const version = result.stdout.trim();
  if (/^tmux ([12]\.|3\.[01](?!\d))/.test(version)) {
    return { name, result: "fail", detail: `${version} is too old`, remedy: INSTALL_TMUX };
  }
  try {
    await survey(host);
    return { name, result: "pass", detail: `${version}, session ${SESSION}` };
  } catch (error) {
    const remedy = "Check that `tmux list-sessions` works. After an upgrade of tmux, its server needs a restart.";
    return { name, result: "fail", detail: explain(error), remedy };
  }
}

export function tmuxTerminal(host: Host): Terminal {
  const marks = crewMarks(host.stateDir);
  const open = batched((openings: Opening[]) => openAll(host, openings));
  const look = batched<void, Survey>(async (callers) => Array(callers.length).fill(await survey(host)));

  async function find(run: string): Promise<Pane | undefined> {
    return (await look()).panes.find((pane) => pane.mark === marks.of(run));
  }

  async function get(run: string): Promise<Pane> {
    const pane = await find(run);
    if (pane === undefined) throw noTerminal(run);
    return pane;
  }

  async function change(action: string, commands: string[]): Promise<void> {
    const result = await tmux(host, READ_COMMANDS, `${commands.join("\n")}\n`);
    if (result.exitCode !== 0 && !isTargetGone(result)) throw tmuxFailure(action, result);
  }

  return {
    kind: "tmux",
    open: (run, script, label) => open({ mark: marks.of(run), stamp: stamp(), script, label }),
    record,
    async list(): Promise<TerminalListing> {
      const { generation, panes } = await look();
      const terminals: TerminalListing["terminals"] = new Map();
      for (const { mark = "", title, activeAt } of panes) {
        const run = marks.runOf(mark);
        if (run !== undefined) terminals.set(run, { paneTitle: title, activeAt });
      }
      return { generation, terminals };
    },
    async capture(run, scrollback = 0): Promise<string | undefined> {
      const pane = await find(run);
      if (pane === undefined) return undefined;
      const result = await tmux(host, ["capture-pane", "-p", "-J", "-t", pane.id, "-S", String(-scrollback)]);
      if (result.exitCode === 0) return plainScreen(result.stdout);
      if (isTargetGone(result)) return undefined;
      throw tmuxFailure(`read the screen of ${run}`, result);
    },
    async send(run, lead, text): Promise<void> {
      const { typed, pasted } = messageParts(lead, text);
      const result = await tmux(host, deliver((await get(run)).id, `crew-${stamp()}`, typed, pasted), pasted);
      if (result.stdout.includes(REFUSED)) throw notListening(run);
      if (result.exitCode !== 0) throw tmuxFailure(`send a message to ${run}`, result);
    },
    async label(run, label): Promise<void> {
      const pane = await find(run);
      // A person may have moved the pane into a window of their own.
      if (pane?.windowMark === marks.of(run)) await change(`rename ${run}`, [renameWindow(pane.id, label)]);
    },
    async isViewed(run): Promise<boolean> {
      const pane = await find(run);
      if (pane === undefined) return false;
      const result = await tmux(host, ["list-clients", "-F", "#{window_id} #{session_name}"]);
      if (result.exitCode !== 0) throw tmuxFailure("list its clients", result);
      // A view from another machine stays attached whether or not anybody looks at it there.
      const isPersons = (line: string): boolean =>
        line.startsWith(`${pane.window} `) && !line.endsWith(` ${sessionOf(run)}`);
      return result.stdout.split("\n").some(isPersons);
    },
    async close(run): Promise<void> {
      const { generation, panes } = await look();
      const mark = marks.of(run);
      if (generation !== undefined) await change(`close ${run}`, [...removePanes(panes, mark), ...releaseServer(mark)]);
    },
    async attach(run): Promise<Command> {
      const verb = host.env.TMUX ? "switch-client" : "attach-session";
      const { TERM: _ownTerminal, ...env } = tmuxEnvironment(host);
      return host.interactive({ argv: ["tmux", "-u", verb, "-t", (await get(run)).id], env });
    },
    check: async () => [await check(host)],
  };
}
