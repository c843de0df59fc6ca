import { setTimeout as sleep } from "node:timers/promises";
import { loadConfig } from "../../config/load.ts";
import { badInput } from "../../domain/errors.ts";
import { SERVICE_MARK, type ServiceManager, type ServiceStatus } from "../../domain/service.ts";
import { readIfPresent, replaceFile } from "../../os/files.ts";
import { localHost, openServiceManager, openTerminal, TRACKER_SECRETS, trackerKind } from "../../wiring.ts";
import { planService } from "./environment.ts";
import { readSecrets, saveSecrets, secretsFile } from "./secrets-file.ts";

/** Long enough for a crew that cannot start to have ended. */
const SETTLE_MS = 1500;
const SAVE = "`crew service install --save-secrets`";

export async function openManager({ mustRun = true, toChange = false } = {}): Promise<ServiceManager> {
  const manager = openServiceManager(localHost());
  if (mustRun) await manager.require();
  if (!toChange || readIfPresent(manager.file)?.includes(SERVICE_MARK) !== false) return manager;
  throw badInput(`${manager.file} was not written by crew`, "Move it away, then try again.");
}

export interface InstallOptions {
  saveSecrets?: boolean;
  dryRun?: boolean;
}

/** `text` is for the manager's file. `saved` names the variables that went into the secrets' file, or would have. */
type Prepared = { manager: ServiceManager; text: string; saved?: string; notes: string[] };

export async function prepareService(options: InstallOptions): Promise<Prepared> {
  const { config, path } = await loadConfig();
  const { source } = config;
  // A dry run shows the file wherever it runs, since that may be for another machine.
  const manager = await openManager({ mustRun: !options.dryRun, toChange: true });
  const { definition, secrets, notes } = planService(config, path);
  const file = secretsFile();
  const kept = readSecrets(file);
  // A service that cannot log in would only fail every ten seconds.
  (await trackerKind(source.kind).setup()).requireLogin?.(
    { options: source.options, env: options.saveSecrets ? { ...kept, ...secrets } : kept },
    `${SAVE} copies it to ${file}, which only you can read.`,
  );

  const isNeeded = (name: string): boolean =>
    !TRACKER_SECRETS.includes(name) || name in kept || source.variables.includes(name);
  const lacking = Object.entries(secrets).filter(([name, value]) => kept[name] !== value && isNeeded(name));
  const names = lacking.map(([name]) => name).join(", ");
  const saved = names && options.saveSecrets ? names : undefined;
  if (saved && !options.dryRun) saveSecrets(file, Object.fromEntries(lacking));
  if (names && !saved)
    notes.push(`The service will lack this shell's ${names}. ${SAVE} copies them to ${file} (mode 0600).`);
  if ((await openTerminal(localHost(), config.workspaceKind)).kind === "cmux") {
    notes.push('cmux answers a service only once Settings > Automation allows it. Or set workspaceKind to "tmux".');
  }
  return { manager, text: manager.render(definition), saved, notes };
}

export async function startService(manager: ServiceManager, text: string): Promise<ServiceStatus> {
  replaceFile(manager.file, text, { mode: 0o644 });
  await manager.start();
  await sleep(SETTLE_MS);
  return manager.status();
}
