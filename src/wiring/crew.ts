import { hostname } from "node:os";
import { localHost } from "../adapters/hosts/local.ts";
import { openNotifier } from "../adapters/notifiers/registry.ts";
import { openTracker } from "../adapters/trackers/registry.ts";
import { codexbarMeter } from "../adapters/usage/codexbar.ts";
import type { Crew } from "../engine/crew.ts";
import { openHanded } from "../engine/outgoing/handed.ts";
import { notingSite } from "../engine/outgoing/noting-site.ts";
import type { ResolvedConfig } from "../model/config.ts";
import type { Forge } from "../model/forge.ts";
import { LOCAL_HOST } from "../model/host.ts";
import { runnerSettings } from "../model/runner.ts";
import type { Site } from "../model/site.ts";
import type { Tracker } from "../model/tracker.ts";
import { readIfPresent } from "../os/files.ts";
import { openLog } from "../os/log.ts";
import { once } from "../os/memo.ts";
import { secretsInVariables } from "../os/secret-values.ts";
import { redactor } from "../os/secrets.ts";
import { openJournal } from "../store/journal/journal.ts";
import { openQueueStore } from "../store/queue.ts";
import { openRunStore } from "../store/runs.ts";
import { openBranches } from "../worktree/branches.ts";
import { openLocalSite } from "./site.ts";

export interface CrewOptions {
  env?: NodeJS.ProcessEnv;
  /** For a throw-away crew beside the user's own: where logins are shared, and what else its sandboxes must not see. */
  beside?: { secretDir: string; hidden: readonly string[] };
  /** False is for a command that only reads: the log file is untouched, and no terminal is reopened. */
  logToFile?: boolean;
  /** For a command that confines nothing on this machine, which then starts sooner. */
  onlyLooks?: boolean;
  print(level: "info" | "warn" | "error", line: string): void;
}

/** Puts the adapters that the config names behind the engine's ports. */
export function openCrew(config: ResolvedConfig, options: CrewOptions): Crew {
  const { env = process.env, logToFile = true, beside, onlyLooks, print } = options;
  const host = { ...localHost(env), ...(beside && { secretDir: beside.secretDir }) };
  const { secretNames } = config.remote;
  const keyFile = config.linear?.apiKeyFile;
  const variables = { ...env, KEY_FILE_SECRET: keyFile && readIfPresent(keyFile) };
  const runs = openRunStore(host.stateDir);
  const handed = openHanded(
    host.stateDir,
    runs,
    secretsInVariables(variables, { declared: secretNames, namedOnly: true }),
  );
  const redact = redactor([], handed.find);
  const log = openLog({ file: logToFile ? config.logging.file : undefined, redact, print });
  const tracker = once<void, Tracker>(() => openTracker(config, { env, log }));
  const runner: Crew["runner"] = once(async (name) =>
    (await import("../adapters/hosts/registry.ts")).openRunner(runnerSettings(config.remote, name), host),
  );
  async function openSite(name: string): Promise<Site> {
    if (name === LOCAL_HOST) return openLocalSite(host, config, env, { alsoHidden: beside?.hidden, onlyLooks });
    const { openRunnerSite } = await import("./remote/site.ts");
    return openRunnerSite({ crew, runner: await runner(name), local: host, env, readOnly: !logToFile });
  }
  const site: Crew["site"] = once(async (name) => notingSite(crew, await openSite(name)));
  const crew: Crew = {
    config,
    machine: `${host.user}@${hostname()}`,
    stateDir: host.stateDir,
    runs,
    queue: openQueueStore(host.stateDir),
    journal: openJournal(host.stateDir, { redact }),
    log,
    branches: openBranches(host, config.workspace.projectDir),
    forge: once<void, Forge>(async () => (await import("../adapters/forges/github/github.ts")).openGithub(host)),
    meter: codexbarMeter(host, config.models.definitions),
    notify: async (notice) => openNotifier(host, config.notifications, (await site(LOCAL_HOST)).terminal.kind)(notice),
    buildSecrets: Object.fromEntries(secretNames.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
    handed,
    redact,
    tracker,
    runner,
    site,
  };
  return crew;
}
