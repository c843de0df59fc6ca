import { rmSync } from "node:fs";
import { explain } from "../domain/errors.ts";
import { type Command, type Host, LOCAL_HOST } from "../domain/host.ts";
import { runPaths } from "../domain/run-paths.ts";
import { isAtRest } from "../domain/runner.ts";
import type { Terminal, TerminalLabel, TerminalListing } from "../domain/terminal.ts";
import { terminalLabel } from "../engine/launch/open.ts";
import { readIfPresent, replaceFile } from "../os/files.ts";
import { execScript, scriptText } from "../os/shell.ts";
import { endView, NO_WINDOW, showView, tmuxTerminal } from "../wiring.ts";
import type { RunnerContext } from "./context.ts";
import { runnersDirectory } from "./names.ts";
import windowScript from "./sh/window.sh";

/** How often the local terminal server is asked whether it has started afresh. */
const LOOK_INTERVAL_MS = 10_000;
/** What `ssh` and `sprite` need of this process's variables, since a terminal has only its server's. */
const CARRIED = /^(PATH|HOME|SSH_AUTH_SOCK|KRB5CCNAME|SPRITES?_\w+|AWS_(PROFILE|REGION)|(https?|all|no)_proxy)$/i;

/** Of the local terminal that was last opened for a run. */
interface Window {
  generation: string;
  onRequest: boolean;
}

/** On the runner. While it holds anything, the run's agent does not keep the runner awake. */
export function restMarker(host: Host, run: string): string {
  return `${runPaths(host.stateDir, run).control}/at-rest`;
}

/**
 * tmux on the runner holds the agent and answers every question. The local terminal is only a window onto it, so
 * trouble with that one is a warning and never a run's failure.
 */
export function runnerTerminal({ crew, runner, host, local }: RunnerContext): Terminal {
  const there = tmuxTerminal(host);
  const here = async (): Promise<Terminal> => (await crew.site(LOCAL_HOST)).terminal;
  const stem = (run: string): string => `${runnersDirectory(crew.stateDir)}/${host.name}/${run}`;
  const windowOf = (run: string): Window | undefined =>
    JSON.parse(readIfPresent(`${stem(run)}.json`) ?? "null") ?? undefined;
  const sleeps = runner.capabilities.keepAwake !== undefined;
  const rests = ({ state }: TerminalLabel): boolean => sleeps && isAtRest(state);
  const warn = (error: unknown): void =>
    crew.log.warn(`The local terminal of a run on ${host.name}: ${explain(error)}`);
  const debug = (error: unknown): void => crew.log.debug(explain(error));
  let lost = new Set<string>();
  let nextLookAt = 0;

  async function openWindow(run: string, label: TerminalLabel, onRequest: boolean): Promise<void> {
    const { first = 0, count = 0 } = crew.runs.get(run)?.ports ?? {};
    const ports = Array.from({ length: count }, (_, offset) => ({ local: first + offset, remote: first + offset }));
    const env = Object.fromEntries(Object.entries(local.env).filter(([name]) => CARRIED.test(name)));
    const show = execScript({ ...host.interactive(showView(host, run)), env });
    const forward = count > 0 && execScript({ ...runner.forwardPorts(ports), env });
    const inputs = { runner: host.name, show, forward, on_request: onRequest, no_window: NO_WINDOW };
    replaceFile(`${stem(run)}.sh`, scriptText(windowScript, inputs));
    const generation = await (await here()).open(run, `${stem(run)}.sh`, label);
    replaceFile(`${stem(run)}.json`, JSON.stringify({ generation, onRequest } satisfies Window));
    lost.delete(run);
  }

  /** Windows that went with their server, as in a restart. One that a person closed stays closed. */
  async function findLostWindows(runs: string[]): Promise<void> {
    if (runs.length === 0 || Date.now() < nextLookAt) return;
    nextLookAt = Date.now() + LOOK_INTERVAL_MS;
    const { terminals, generation } = await (await here()).list();
    const wasClosed = (run: string): boolean => generation !== undefined && windowOf(run)?.generation === generation;
    lost = new Set(runs.filter((run) => !terminals.has(run) && !wasClosed(run)));
  }

  async function noteRest(run: string, label: TerminalLabel): Promise<void> {
    if (sleeps) await host.write([{ path: restMarker(host, run), content: rests(label) ? label.state : "" }]);
  }

  async function labelWindow(run: string, label: TerminalLabel): Promise<void> {
    const terminal = await here();
    const onRequest = rests(label);
    if (windowOf(run)?.onRequest === onRequest || !(await terminal.list()).terminals.has(run)) {
      return terminal.label(run, label);
    }
    await openWindow(run, label, onRequest);
  }

  return {
    ...there,
    async open(run, script, label): Promise<string> {
      const [generation] = await Promise.all([there.open(run, script, label), noteRest(run, label)]);
      await openWindow(run, label, false).catch(warn);
      return generation;
    },
    async list(): Promise<TerminalListing> {
      const listing = await there.list();
      await findLostWindows([...listing.terminals.keys()]).catch(debug);
      const terminals = new Map(listing.terminals);
      for (const [run, each] of terminals) if (lost.has(run)) terminals.set(run, { ...each, windowLost: true });
      return { ...listing, terminals };
    },
    async reopenWindow(run, label): Promise<void> {
      // A launch may have opened it since the listing.
      if (lost.has(run)) await openWindow(run, label, rests(label)).catch(debug);
      // After a failure, the window counts as lost again only at the next look.
      lost.delete(run);
      nextLookAt = Date.now() + LOOK_INTERVAL_MS;
    },
    async label(run, label): Promise<void> {
      await Promise.all([there.label(run, label), noteRest(run, label), labelWindow(run, label).catch(warn)]);
      // A Sprite's terminal session outlives its client.
      if (rests(label)) await host.exec(endView(run));
    },
    async isViewed(run): Promise<boolean> {
      return (await Promise.all([(await here()).isViewed(run), there.isViewed(run)])).includes(true);
    },
    async close(run): Promise<void> {
      await Promise.all([there.close(run), host.exec(endView(run))]);
      await (await here().catch(warn))?.close(run).catch(warn);
      for (const suffix of [".sh", ".json"]) rmSync(stem(run) + suffix, { force: true });
    },
    async attach(name): Promise<Command> {
      const run = crew.runs.get(name);
      if (run === undefined) return there.attach(name);
      // Opened afresh, so that the person waits neither for the next try nor for a key.
      await openWindow(name, terminalLabel(crew, run), false);
      return (await here()).attach(name);
    },
  };
}
