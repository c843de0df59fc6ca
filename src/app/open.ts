import { hostname } from "node:os";
import pMemoize from "p-memoize";
import type { ResolvedConfig } from "../domain/config.ts";
import { LOCAL_HOST } from "../domain/host.ts";
import type { Crew } from "../engine/crew.ts";
import { openHanded } from "../engine/outgoing/handed.ts";
import { openBranches } from "../git/branches.ts";
import { readIfPresent } from "../os/files.ts";
import { openLog } from "../os/log.ts";
import { secretsInVariables } from "../os/secret-values.ts";
import { redactor } from "../os/secrets.ts";
import { openJournal } from "../store/journal/journal.ts";
import { openQueueStore } from "../store/queue.ts";
import { openRunStore } from "../store/runs.ts";
import {
  codexbarMeter,
  localHost,
  openForge,
  openNotifier,
  openWebhook,
  TRACKER_SECRETS,
  trackerKind,
} from "../wiring.ts";
import { openSites } from "./sites.ts";

export { loadConfig } from "../config/load.ts";

export interface CrewOptions {
  env?: NodeJS.ProcessEnv;
  /** For a throw-away crew beside the user's own: where logins are shared, and what else its sandboxes must not see. */
  beside?: { secretDir: string; hidden: readonly string[] };
  /** False is for a command that only reads: the log file is untouched. */
  logToFile?: boolean;
  /** For a command that confines nothing on this machine, which then starts sooner. */
  onlyLooks?: boolean;
  print(level: "info" | "warn" | "error", line: string): void;
}

/** Puts the adapters that the config names behind the engine's ports. */
export function openCrew(config: ResolvedConfig, options: CrewOptions): Crew {
  const { env = process.env, logToFile = true, beside, onlyLooks, print } = options;
  const host = { ...localHost(env), ...(beside && { secretDir: beside.secretDir }) };
  const { source } = config;
  const { secretNames } = config.remote;
  const { webhook } = config.notifications;
  const variables = {
    ...env,
    KEY_FILE_SECRET: source.secretFiles.map(readIfPresent).join("\n"),
    WEBHOOK: webhook?.url,
  };
  const declared = [...secretNames, ...TRACKER_SECRETS];
  const runs = openRunStore(host.stateDir);
  const handed = openHanded(host.stateDir, runs, () => secretsInVariables(variables, { declared, namedOnly: true }));
  const redact = redactor(webhook ? [webhook.url] : [], handed.find);
  const log = openLog({ file: logToFile ? config.logging.file : undefined, redact, print });
  const tracker = pMemoize(() =>
    trackerKind(source.kind).open(source.options, { env, log, trustedBots: config.trustedBots }),
  );
  const { runner, site } = openSites(() => crew, { host, env, alsoHidden: beside?.hidden, onlyLooks });
  const crew: Crew = {
    config,
    machine: `${host.user}@${hostname()}`,
    host,
    stateDir: host.stateDir,
    runs,
    queue: openQueueStore(host.stateDir),
    journal: openJournal(host.stateDir, { redact }),
    log,
    branches: openBranches(host, config.workspace.projectDir),
    forge: pMemoize(() => openForge(host)),
    meter: codexbarMeter(host, config.models.definitions),
    notify: async (notice) => openNotifier(host, config.notifications, (await site(LOCAL_HOST)).terminal.kind)(notice),
    webhook: webhook && openWebhook(webhook, env),
    buildSecrets: Object.fromEntries(secretNames.flatMap((name) => (env[name] ? [[name, env[name]]] : []))),
    handed,
    redact,
    obey: async (run, action) => (await import("./commands/from-ticket.ts")).obey(crew, run, action),
    tracker,
    runner,
    site,
  };
  return crew;
}
