import { existsSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import type { Check } from "../../domain/check.ts";
import type { Host } from "../../domain/host.ts";
import type { Crew } from "../../engine/crew.ts";
import { replaceFile } from "../../os/files.ts";
import { isOnPath } from "../../os/on-path.ts";
import { shellCommand, shellLine } from "../../os/shell.ts";
import { openServiceManager } from "../../wiring.ts";
import type { ThrowAway } from "../demo/throw-away.ts";
import { planService } from "../service/environment.ts";
import { startService } from "../service/service.ts";
import { comesTrue, expectation } from "./trial.ts";

const AGENT = 'cd "$1" && touch started && until [ -e asked ]; do sleep 0.1; done && touch answered';

/** Installs a second service beside the user's own, has it start a scripted agent, and removes it under that agent. */
export async function tryService(sample: ThrowAway, crew: Crew, host: Host, stop: AbortSignal): Promise<Check[]> {
  const manager = openServiceManager(host, { name: "groundcrew-selftest", directory: sample.root });
  const notTried = (why: string, remedy: string): Check[] => [
    { name: "service", result: "warn", detail: `not tried: ${why}`, remedy },
  ];
  // Its own words name the user.
  if (
    !(await manager.require().then(
      () => true,
      () => false,
    ))
  ) {
    return notTried(
      `${manager.kind} does not run services for you here`,
      "If you want crew as a service, `crew service install` says what it needs.",
    );
  }
  if (!(await isOnPath(host, "tmux")))
    return notTried("tmux is not installed", "Install tmux if you want crew as a service.");

  const signs = join(sample.root, "signs");
  mkdirSync(signs);
  const path = join(sample.root, "config.ts");
  const config = sample.complete({
    models: { default: "scripted", definitions: { scripted: { cmd: shellLine(shellCommand(AGENT, signs).argv) } } },
    sandbox: { kind: crew.config.sandbox.kind, writable: [signs] },
    delivery: "branch",
  });
  replaceFile(path, `export default ${JSON.stringify(config)};\n`);
  sample.addTicket({ identifier: "SERVICE-1", title: "Wait", description: "In shop." }, "scripted");
  const { argv, env } = planService(crew.config, path).definition;
  const { GROUNDCREW_ENV_FILE: _secrets, ...settings } = env;

  const starts = `${manager.kind} runs crew, which starts an agent`;
  try {
    const status = await startService(manager, manager.render({ argv, env: { ...settings, ...sample.places } }));
    if (status.state !== "running") {
      return [expectation("service", starts, `it is ${status.state} (exit code ${status.exitCode ?? "unknown"})`)];
    }
    if (!(await comesTrue(() => existsSync(join(signs, "started")), stop, 40_000))) {
      const why = crew.runs.get("service-1")?.state.reason.message || crew.queue.last().problems.join("; ");
      return [expectation("service", starts, `none started${why && `: ${why}`}`)];
    }
  } finally {
    await manager.remove();
  }
  replaceFile(join(signs, "asked"), "");
  const hasSurvived = await comesTrue(() => existsSync(join(signs, "answered")), stop, 5000);
  return [
    expectation("service", starts, false),
    expectation("service", "the agent goes on when the service stops", !hasSurvived && "it was ended"),
  ];
}
