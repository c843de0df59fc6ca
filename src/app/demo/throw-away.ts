import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { delimiter, dirname, join } from "node:path";
import { type Config, resolveConfig } from "../../config/schema.ts";
import type { ResolvedConfig } from "../../domain/config.ts";
import type { Command, Environment } from "../../domain/host.ts";
import type { Crew } from "../../engine/crew.ts";
import { Loop } from "../../engine/loop.ts";
import { createSample } from "../../git/sample.ts";
import { execOrThrow } from "../../os/exec.ts";
import { replaceFile } from "../../os/files.ts";
import { cleanUp } from "../../plan/intents.ts";
import { localHost } from "../../wiring.ts";
import { ask } from "../commands/steer.ts";
import { type CrewOptions, openCrew } from "../open.ts";
import { privateDirectories } from "../sites.ts";

const REPOSITORY = "shop";

export interface SampleTicket {
  identifier: string;
  title: string;
  /** It must name the repository, `shop`. */
  description: string;
  blockedBy?: string;
}

/** A sample repository with its remote, Markdown tickets, a state directory and a tmux server, all of its own. */
export interface ThrowAway {
  root: string;
  clone: string;
  /** The variables that lead a crew to this state directory and tmux server, and a whole environment with them. */
  places: Environment;
  env: NodeJS.ProcessEnv;
  /** The config with this repository and these tickets added. */
  complete(config: Partial<Config>): Config;
  /** Runs git commands in the clone, apart from the user's own git settings. Gives their output. */
  git(command: Command): Promise<string>;
  addTicket(ticket: SampleTicket, model: string): void;
  /** Each call opens a crew on the same state. With `real`, it runs the user's own agents, as `real.own` sets them. */
  open(config: Partial<Config>, print: CrewOptions["print"], real?: { own?: ResolvedConfig }): Crew;
  /** Ends the runs, and removes everything. */
  dispose(crew: Crew | undefined): Promise<void>;
}

const GIT_ENV = {
  GIT_CONFIG_GLOBAL: "/dev/null",
  GIT_AUTHOR_NAME: "crew",
  GIT_AUTHOR_EMAIL: "crew@example.com",
  GIT_COMMITTER_NAME: "crew",
  GIT_COMMITTER_EMAIL: "crew@example.com",
};

export async function createThrowAway(files: Record<string, string>): Promise<ThrowAway> {
  // Directly under /tmp, because the path of tmux's socket must be short.
  const root = realpathSync(mkdtempSync("/tmp/crew-demo-"));
  const projectDir = join(root, "dev");
  const clone = join(projectDir, REPOSITORY);
  const { TMUX: _socket, TMUX_PANE: _pane, ...inherited } = process.env;
  const PATH = [inherited.PATH, dirname(process.execPath)].join(delimiter);
  const places = { TMUX_TMPDIR: root, XDG_STATE_HOME: join(root, "state") };
  const env = { ...inherited, PATH, ...places };
  const host = localHost(env);
  const git: ThrowAway["git"] = (command) =>
    execOrThrow(
      host,
      { ...command, cwd: clone, env: { ...command.env, ...GIT_ENV } },
      "git failed in the sample repository",
    );

  for (const [path, content] of Object.entries(files)) replaceFile(join(clone, path), content, { mode: 0o644 });
  await git(createSample(join(root, "remote.git")));

  const complete: ThrowAway["complete"] = (config) => ({
    ...config,
    tickets: { directory: join(root, "tickets") },
    workspace: { projectDir, knownRepositories: [REPOSITORY] },
    workspaceKind: "tmux",
    notifications: { desktop: false },
    orchestrator: {
      pollIntervalMilliseconds: 500,
      minimumFreeMemoryMegabytes: 0,
      minimumFreeDiskMegabytes: 0,
      ...config.orchestrator,
    },
  });

  return {
    root,
    clone,
    places,
    env,
    complete,
    git,
    addTicket: ({ identifier, title, description, blockedBy = "" }, model) => {
      const front = `status: Todo\nlabels: [agent-${model}]\nblockers: [${blockedBy}]`;
      replaceFile(join(root, "tickets", `${identifier}.md`), `---\n${front}\n---\n# ${title}\n\n${description}\n`);
    },
    open: (config, print, real) => {
      const resolved = resolveConfig(complete(config), { directory: root, home: host.home, env });
      const { models, sandbox } = real?.own ?? resolved;
      // A refresh token works once, so real agents share the login that the user's runs share, and never have a copy.
      const user = localHost();
      const beside = real && { secretDir: user.secretDir, hidden: privateDirectories(user, real.own ?? resolved) };
      return openCrew({ ...resolved, models, sandbox }, { env, print, beside });
    },
    dispose: async (crew) => {
      if (crew) {
        // An ordinary cleanup, which ends the agents and whatever they started.
        crew.queue.holdLaunches(true);
        await Promise.all(crew.runs.list().runs.map((run) => ask(crew, run, cleanUp)));
        await new Loop(crew, { tracker: false, perform: ["cleanup"] }).run();
        await crew.journal.flush();
      }
      await host.exec({ argv: ["tmux", "kill-server"] });
      rmSync(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
}
