import { checkOutBranch, chosenSecrets, installInClone, knownRepository } from "../../../app/remote/bootstrap.ts";
import { checkRunner } from "../../../app/remote/checks.ts";
import { interruptGroup, processTree } from "../../../app/remote/processes.ts";
import { attachCommand, sessionsOn } from "../../../app/remote/sessions.ts";
import { planSetup, type SetupChoices } from "../../../app/remote/setup.ts";
import { CrewError } from "../../../domain/errors.ts";
import { lastLines, oneLine } from "../../../os/text.ts";
import { renderChecks } from "../../terminal/checks.ts";
import { runInForeground } from "../../terminal/foreground.ts";
import { print, printJson, say } from "../../terminal/output.ts";
import { withProgress } from "../../terminal/progress.ts";
import { headings, table, truncate } from "../../terminal/table.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

const LINES_SHOWN = 60;

function printTable(columns: string[], rows: string[][]): void {
  print(table([headings(...columns), ...rows], process.stdout.columns ?? 160).join("\n"));
}

export const setup: Handler<SetupChoices & { dryRun?: boolean }> = ([name = ""], options) =>
  withCrew({ quiet: options.dryRun }, async (crew) => {
    const { steps, checkpoint } = await planSetup(crew, name, options, runInForeground);
    if (options.dryRun) {
      const all = [...steps.map(({ what }) => what), ...(checkpoint ? ["take a checkpoint"] : [])];
      return void say([`On ${name}, crew would:`, ...all.map((what) => `  ${what}`)].join("\n"));
    }
    for (const step of steps) {
      say(`${name}: ${step.what}`);
      const note = await withProgress(`Setting up ${name}`, step.perform);
      if (note) say(`  ${note}`);
    }
    const checks = await withProgress(`Checking ${name}`, () => checkRunner(crew, name));
    print(renderChecks(checks));
    if (checks.some(({ result }) => result === "fail")) {
      throw new CrewError(`${name} is not ready`, { remedy: "Mend what failed above, then run this again." });
    }
    if (checkpoint) say(`Took the checkpoint ${await withProgress("Taking a checkpoint", checkpoint)}.`);
    const next = crew.config.remote.runners.some((each) => each.name === name)
      ? "Label a ticket agent-remote to use it."
      : "To use it, name it in remote.runnerName or remote.runners.";
    return void say(`${name} is ready. ${next}`);
  });

type BootstrapOptions = { branch?: string; secret?: string[]; secrets: boolean; dryRun?: boolean };

export const bootstrap: Handler<BootstrapOptions> = ([name = "", typed = ""], options) =>
  withCrew({ quiet: options.dryRun }, async (crew) => {
    const repository = knownRepository(crew, typed);
    const secrets = chosenSecrets(crew, options);
    const given = Object.keys(secrets).join(", ") || "no secrets";
    if (options.dryRun) {
      const plan = `clone or fetch ${repository}, check out ${options.branch ?? "its base"} and install with ${given}`;
      return void say(`On ${name}, crew would ${plan}.`);
    }
    const { clone, branch, install } = await withProgress(`Fetching ${repository}`, () =>
      checkOutBranch(crew, name, repository, options.branch),
    );
    say(`${name}: ${clone} is on ${branch}.`);
    if (install === undefined) return void say("It has no install step.");

    say(`Running ${install}, with ${given}.`);
    const { output, failure } = await withProgress("Installing", () =>
      installInClone(crew, name, { clone, command: install, secrets }),
    );
    const shown = lastLines(output, LINES_SHOWN);
    if (shown !== "") say(shown);
    if (failure === undefined) return void say("Installed.");
    throw new CrewError(`The install step ${failure}`, { remedy: "Mend that, then run this again." });
  });

export const sessions: Handler<{ json?: boolean }> = ([given], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const runner = given ?? crew.config.remote.runnerName;
    const sessions = await sessionsOn(crew, runner);
    if (json) return void printJson({ runner, sessions });
    if (sessions.length === 0) return void say(`${runner} has no sessions.`);
    const rows = sessions.map(({ id, active, directory, command }) => [id, active ? "yes" : "no", directory, command]);
    return void printTable(["ID", "ACTIVE", "DIRECTORY", "COMMAND"], rows);
  });

export const attach: Handler<{ runner?: string }> = ([wanted = ""], { runner }) =>
  withCrew({ quiet: true }, async (crew) =>
    runInForeground(await attachCommand(crew, runner ?? crew.config.remote.runnerName, wanted)),
  );

export const ps: Handler<{ json?: boolean }> = ([given], { json }) =>
  withCrew({ quiet: true }, async (crew) => {
    const runner = given ?? crew.config.remote.runnerName;
    const processes = await processTree(crew, runner);
    if (json) return void printJson({ runner, processes });
    const rows = processes.map(({ pid, group, elapsed, vital = "", depth, command }) => {
      return [`${pid}`, `${group}`, elapsed, vital, "· ".repeat(depth) + command];
    });
    return void printTable(["PID", "PGID", "TIME", "GROUP OF", "COMMAND"], rows);
  });

export const interrupt: Handler<{ runner?: string; dryRun?: boolean }> = ([typed = ""], options) =>
  withCrew({ quiet: options.dryRun }, async (crew) => {
    const { runner = crew.config.remote.runnerName, dryRun } = options;
    const { group, command } = await interruptGroup(crew, typed, options);
    const what = `group ${group} on ${runner} (${truncate(oneLine(command), 80)})`;
    return void say(dryRun ? `SIGINT would go to ${what}.` : `Sent SIGINT to ${what}.`);
  });
