import { existsSync } from "node:fs";
import { secretsFile } from "../../../../app/service/secrets-file.ts";
import { type InstallOptions, openManager, prepareService, startService } from "../../../../app/service/service.ts";
import type { ServiceManager, ServiceStatus } from "../../../../domain/service.ts";
import { printJson, say } from "../../../terminal/output.ts";
import { withProgress } from "../../../terminal/progress.ts";
import type { Handler } from "../../command.ts";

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
  for (const note of status.notes) say(note);
}

export const install: Handler<InstallOptions> = async (_, options) => {
  const { manager, text, saved, notes } = await prepareService(options);
  if (saved) say(`${options.dryRun ? "Would save" : "Saved"} ${saved} in ${secretsFile()}, which only you can read.`);
  for (const note of notes) say(note);
  if (options.dryRun) return void say(`Would write ${manager.file} and start it:\n\n${text.trimEnd()}`);
  const started = await withProgress("Starting the service", () => startService(manager, text));
  show(started, manager);
  return started.state === "running" ? 0 : 1;
};

export const uninstall: Handler<{ dryRun?: boolean }> = async (_, { dryRun }) => {
  const manager = await openManager({ toChange: true });
  if (!existsSync(manager.file)) return void say(`No service is installed at ${manager.file}.`);
  if (dryRun) return void say(`Would stop the service and delete ${manager.file}. Agents would go on running.`);
  await withProgress("Stopping the service", () => manager.remove());
  say("The service is stopped and removed. Agents are still running; `crew status` shows them.");
  if (existsSync(secretsFile()))
    say(`Its secrets are still in ${secretsFile()}. Delete that if you are done with them.`);
};

export const status: Handler<{ json?: boolean }> = async (_, { json }) => {
  const manager = await openManager();
  const found = await manager.status();
  if (json) printJson({ manager: manager.kind, file: manager.file, ...found });
  else show(found, manager);
  return found.state === "failing" || found.state === "stopped" ? 1 : 0;
};
