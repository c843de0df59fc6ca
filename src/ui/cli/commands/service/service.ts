import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { findApiKey } from "../../../../adapters/trackers/linear/key.ts";
import { loadConfig } from "../../../../config/load.ts";
import type { LinearConfig } from "../../../../domain/config.ts";
import { CrewError } from "../../../../domain/errors.ts";
import type { Environment, Host } from "../../../../domain/host.ts";
import { SERVICE_MARK, type ServiceManager, type ServiceStatus } from "../../../../domain/service.ts";
import { readIfPresent, replaceFile } from "../../../../os/files.ts";
import { localHost, openServiceManager, openTerminal } from "../../../../wiring.ts";
import { printJson, printLogLine, say } from "../../../terminal/output.ts";
import { withProgress } from "../../../terminal/progress.ts";
import type { Handler } from "../../command.ts";
import { planService } from "./environment.ts";
import { readSecrets, saveSecrets, secretsFile } from "./secrets-file.ts";

/** Long enough for a crew that cannot start to have ended. */
const SETTLE_MS = 1500;
const SAVE = "`crew service install --save-secrets`";

async function openManager(host: Host): Promise<ServiceManager> {
  const manager = openServiceManager(host);
  await manager.require();
  return manager;
}

function requireOwnFile({ file }: ServiceManager): void {
  if (readIfPresent(file)?.includes(SERVICE_MARK) !== false) return;
  throw new CrewError(`${file} was not written by crew`, { kind: "input", remedy: "Move it away, then try again." });
}

/** A service without the key would only fail every ten seconds. */
function requireTrackerKey({ apiKeyFile }: LinearConfig, given: Environment): void {
  if (apiKeyFile === undefined && !given.LINEAR_API_KEY && process.env.LINEAR_API_KEY) {
    throw new CrewError("The Linear key is only in this shell's environment, which a service does not get", {
      kind: "input",
      remedy: `${SAVE} copies it to ${secretsFile()}, which only you can read. Or put it in a 0600 file and name that in linear.apiKeyFile.`,
    });
  }
  findApiKey(apiKeyFile, given);
}

function describe({ state, pid, exitCode }: ServiceStatus, { commands }: ServiceManager): string {
  return {
    "not-installed": "The service is not installed. `crew service install` installs it.",
    running: `The service is running (process ${pid}).`,
    failing: `The service is failing${exitCode ? ` with exit code ${exitCode}` : ""}. Its output says why.`,
    stopped: `The service is stopped. To start it: ${commands.restart}`,
  }[state];
}

function show(status: ServiceStatus, manager: ServiceManager): void {
  say(describe(status, manager));
  if (status.state === "not-installed") return;
  say(`  File:    ${manager.file}\n  Output:  ${manager.commands.output}\n  Restart: ${manager.commands.restart}`);
  for (const note of status.notes) printLogLine("warn", note);
}

export const install: Handler<{ saveSecrets?: boolean; dryRun?: boolean }> = async (_, options) => {
  const host = localHost();
  const { config, path } = await loadConfig();
  // A dry run shows the file wherever it runs, since that may be for another machine.
  const manager = options.dryRun ? openServiceManager(host) : await openManager(host);
  requireOwnFile(manager);
  const { definition, secrets, notes } = planService(config, path);
  const saved = readSecrets(secretsFile());
  if (config.linear) requireTrackerKey(config.linear, options.saveSecrets ? { ...saved, ...secrets } : saved);

  const isNeeded = (name: string): boolean =>
    name !== "LINEAR_API_KEY" || name in saved || (config.linear !== undefined && !config.linear.apiKeyFile);
  const lacking = Object.entries(secrets).filter(([name, value]) => saved[name] !== value && isNeeded(name));
  const names = lacking.map(([name]) => name).join(", ");
  if (lacking.length > 0 && options.saveSecrets) {
    if (!options.dryRun) saveSecrets(secretsFile(), Object.fromEntries(lacking));
    say(`${options.dryRun ? "Would save" : "Saved"} ${names} in ${secretsFile()}, which only you can read.`);
  } else if (lacking.length > 0) {
    notes.push(`The service will lack this shell's ${names}. ${SAVE} copies them to ${secretsFile()} (mode 0600).`);
  }
  if ((await openTerminal(host, config.workspaceKind)).kind === "cmux") {
    notes.push('cmux answers a service only once Settings > Automation allows it. Or set workspaceKind to "tmux".');
  }
  for (const note of notes) printLogLine("warn", note);

  const text = manager.render(definition);
  if (options.dryRun) {
    say(`Would write ${manager.file} and start it:\n\n${text.trimEnd()}`);
    return 0;
  }
  replaceFile(manager.file, text, { mode: 0o644 });
  const started = await withProgress("Starting the service", async () => {
    await manager.start();
    await sleep(SETTLE_MS);
    return manager.status();
  });
  show(started, manager);
  return started.state === "running" ? 0 : 1;
};

export const uninstall: Handler<{ dryRun?: boolean }> = async (_, { dryRun }) => {
  const manager = await openManager(localHost());
  requireOwnFile(manager);
  if (!existsSync(manager.file)) {
    say(`No service is installed at ${manager.file}.`);
    return 0;
  }
  if (dryRun) {
    say(`Would stop the service and delete ${manager.file}. Agents would go on running.`);
    return 0;
  }
  await withProgress("Stopping the service", () => manager.remove());
  say("The service is stopped and removed. Agents are still running; `crew status` shows them.");
  if (existsSync(secretsFile()))
    say(`Its secrets are still in ${secretsFile()}. Delete that if you are done with them.`);
  return 0;
};

export const status: Handler<{ json?: boolean }> = async (_, { json }) => {
  const manager = await openManager(localHost());
  const found = await manager.status();
  if (json) printJson({ manager: manager.kind, file: manager.file, ...found });
  else show(found, manager);
  return found.state === "failing" || found.state === "stopped" ? 1 : 0;
};
