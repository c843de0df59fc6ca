import { LOCAL_HOST } from "../../../domain/host.ts";
import type { Crew } from "../../../engine/crew.ts";
import { prefetch } from "../../../engine/launch/prefetch.ts";
import { Loop, type Pass } from "../../../engine/loop.ts";
import { viewOf } from "../../../app/view.ts";
import { print, say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

interface Options {
  watch?: boolean;
  dryRun?: boolean;
  ticket?: string;
}

/** Whether a run that was seen preparing has stopped without its agent having started. */
function anyStartFailed({ world, failures }: Pass, preparing: ReadonlySet<string>): boolean {
  const stopped = world.runs.some(({ name, state }) => preparing.has(name) && ["failed", "waiting"].includes(state));
  return stopped || failures.some(({ action }) => action === "start");
}

/** Loaded once the agents have started, since measuring text takes long to set up. */
async function render(crew: Crew, pass: Pass, dryRun: boolean): Promise<string> {
  if (dryRun) return (await import("../../terminal/plan.ts")).renderPlan(pass);
  return `\n${(await import("../../terminal/board.ts")).renderBoard(viewOf(pass, crew.queue.last))}`;
}

async function runOnce(crew: Crew, dryRun: boolean): Promise<number> {
  const preparing = new Set<string>();
  let answered = false;
  const onPass = ({ world, trackerError }: Pass): void => {
    answered = world.board !== undefined || trackerError !== undefined;
    for (const { name, state } of world.runs) {
      if (state === "preparing") preparing.add(name);
      if (state === "working") preparing.delete(name);
    }
  };
  const passing = new Loop(crew, { perform: dryRun ? [] : undefined, onPass }).run();
  const pass = await passing.finally(dryRun ? undefined : prefetch(crew, () => answered));
  if (pass.trackerError !== undefined) throw pass.trackerError;
  print(await render(crew, pass, dryRun));
  return anyStartFailed(pass, preparing) ? 1 : 0;
}

export const run: Handler<Options> = async (_, { watch, dryRun = false, ticket }) => {
  if (ticket !== undefined) return (await import("./setup.ts")).setup([ticket], { dryRun });
  if (watch && !dryRun) {
    (await import("../../../os/heap.ts")).favourMemory();
    return (await import("./watch.ts")).watch();
  }
  return withCrew({ quiet: dryRun }, async (crew, configPath) => {
    say(`Config: ${configPath}`);
    // A terminal that the config names and the machine lacks is an error even on an empty board.
    if (crew.config.workspaceKind !== "auto") await crew.site(LOCAL_HOST);
    return runOnce(crew, dryRun);
  });
};
