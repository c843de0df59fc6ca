import { type Check, failure } from "../../../domain/check.ts";
import { CrewError } from "../../../domain/errors.ts";
import type { Host } from "../../../domain/host.ts";
import type { Terminal, TerminalLabel, TerminalListing } from "../../../domain/terminal.ts";
import { oneLine } from "../../../os/text.ts";
import { crewMarks, stamp } from "../common/marks.ts";
import { messageParts, noTerminal, notListening, plainScreen } from "../common/text.ts";
import { cmux, cmuxFailure, isTargetGone, REACH_CMUX, requireApp } from "./client.ts";
import { deliver, launcherScript, record, typedCommand } from "./input.ts";
import { cmuxWorkspaces, type Marker, type Survey, type Workspace } from "./workspaces.ts";

/** After a restart cmux brings workspaces back with a bare shell in them. Those are no run's terminal. */
function living({ generation, workspaces }: Survey): Workspace[] {
  return workspaces.filter((workspace) => workspace.generation === generation);
}

export async function cmuxTerminal(host: Host): Promise<Terminal> {
  await requireApp(host);
  const marks = crewMarks(host.stateDir);
  const app = cmuxWorkspaces(host);
  const launcherOf = (marker: Marker): string => `${host.stateDir}/terminals/${marker.stamp}.sh`;
  const ofRun = (run: string, workspaces: Workspace[]): Workspace[] =>
    workspaces.filter(({ mark }) => mark === marks.of(run));

  async function find(run: string): Promise<Workspace | undefined> {
    return ofRun(run, living(await app.survey()))[0];
  }

  async function get(run: string): Promise<Workspace> {
    const workspace = await find(run);
    if (workspace === undefined) throw noTerminal(run);
    return workspace;
  }

  async function removeLauncher(marker: Marker): Promise<void> {
    await host.exec({ argv: ["rm", "-f", launcherOf(marker)] });
  }

  async function closeAll(workspaces: Workspace[]): Promise<void> {
    for (const workspace of workspaces) {
      await app.close(workspace);
      await removeLauncher(workspace);
    }
  }

  /** Some builds have no pills, which is no reason to fail a run. */
  async function showPill({ id }: Workspace, { model, state, color }: TerminalLabel): Promise<void> {
    await cmux(host, ["set-status", "crew", oneLine(`${model} · ${state}`), "--color", color, "--workspace", id]);
  }

  return {
    kind: "cmux",
    async open(run, script, label): Promise<string> {
      const { generation, workspaces } = await app.survey();
      if (generation === undefined) {
        throw new CrewError("cmux is not running", { kind: "unavailable", remedy: REACH_CMUX });
      }
      await closeAll(ofRun(run, workspaces));
      const marker = { mark: marks.of(run), stamp: stamp(), generation };
      await host.write([{ path: launcherOf(marker), content: launcherScript(script) }]);
      const result = await app.create(oneLine(label.title), marker, typedCommand(launcherOf(marker)));
      const made = ofRun(run, (await app.survey()).workspaces);
      const [newest, ...older] = made;
      if (result.exitCode !== 0 || newest === undefined) {
        // Older builds can fail after the workspace exists.
        await closeAll(made.filter((workspace) => workspace.stamp === marker.stamp));
        await removeLauncher(marker);
        throw cmuxFailure(`open a workspace for ${label.title}`, result);
      }
      // Two opens at once agree on which workspace stays.
      await Promise.all([closeAll(older), showPill(newest, label)]);
      return generation;
    },
    record,
    async list(): Promise<TerminalListing> {
      const survey = await app.survey();
      const terminals: TerminalListing["terminals"] = new Map();
      for (const { mark } of living(survey)) {
        const run = marks.runOf(mark);
        if (run !== undefined) terminals.set(run, { paneTitle: "", activeAt: undefined });
      }
      return { generation: survey.generation, terminals };
    },
    async capture(run, scrollback = 0): Promise<string | undefined> {
      const workspace = await find(run);
      if (workspace === undefined) return undefined;
      const read = ["read-screen", "--workspace", workspace.id];
      const screen = await cmux(host, read);
      if (isTargetGone(screen)) return undefined;
      // A terminal that nothing has written to cannot be read.
      if (screen.stderr.includes("internal_error")) return "";
      // `--lines` counts the screen's own lines too.
      const lines = String(scrollback + screen.stdout.split("\n").length);
      const result = scrollback > 0 ? await cmux(host, [...read, "--lines", lines]) : screen;
      if (result.exitCode !== 0) throw cmuxFailure(`read the screen of ${run}`, result);
      return plainScreen(result.stdout);
    },
    async send(run, lead, text): Promise<void> {
      const workspace = await get(run);
      if ((await host.read(launcherOf(workspace), { limit: 0 })) === undefined) throw notListening(run);
      const { typed, pasted } = messageParts(lead, text);
      await deliver(host, workspace.id, typed, pasted);
    },
    async label(run, label): Promise<void> {
      const workspace = await find(run);
      if (workspace !== undefined) await showPill(workspace, label);
    },
    isViewed: async (run) => (await find(run))?.selected ?? false,
    close: async (run) => closeAll(ofRun(run, (await app.survey()).workspaces)),
    attach: async (run) => host.interactive({ argv: ["cmux", ...app.selectArguments(await get(run))] }),
    async check(): Promise<Check[]> {
      try {
        await requireApp(host);
        await app.survey();
        return [{ name: "terminal", result: "pass", detail: "cmux answers" }];
      } catch (error) {
        return [failure("terminal", error, REACH_CMUX)];
      }
    },
  };
}
