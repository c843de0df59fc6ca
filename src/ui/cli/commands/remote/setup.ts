import { checkRunner } from "../../../../app/remote/checks.ts";
import { type SetupChoices, setupSteps } from "../../../../app/remote/setup.ts";
import { CrewError } from "../../../../domain/errors.ts";
import { renderChecks } from "../../../terminal/checks.ts";
import { runInForeground } from "../../../terminal/foreground.ts";
import { print, say } from "../../../terminal/output.ts";
import { withProgress } from "../../../terminal/progress.ts";
import type { Handler } from "../../command.ts";
import { withCrew } from "../../session.ts";

export const setup: Handler<SetupChoices & { checkpoint?: boolean; dryRun?: boolean }> = ([name = ""], options) =>
  withCrew({ quiet: options.dryRun }, async (crew) => {
    const runner = await crew.runner(name);
    if (options.checkpoint && runner.config.provider !== "sprite") {
      throw new CrewError(`${name} is an SSH machine, and only a Sprite has checkpoints`, {
        kind: "input",
        remedy: "Leave out --checkpoint.",
      });
    }
    const steps = setupSteps(crew, runner, options, runInForeground);
    if (options.dryRun) {
      const all = [...steps.map(({ what }) => what), ...(options.checkpoint ? ["take a checkpoint"] : [])];
      say([`On ${name}, crew would:`, ...all.map((what) => `  ${what}`)].join("\n"));
      return 0;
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
    if (options.checkpoint)
      say(
        `Took the checkpoint ${await withProgress("Taking a checkpoint", () => runner.checkpoint("crew remote setup"))}.`,
      );
    const used = crew.config.remote.runners.some((each) => each.name === name);
    say(
      `${name} is ready. ${used ? "Label a ticket agent-remote to use it." : "To use it, name it in remote.runnerName or remote.runners."}`,
    );
    return 0;
  });
