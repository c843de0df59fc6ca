import { runOnce } from "../../../app/run-once.ts";
import { viewOf } from "../../../app/view.ts";
import { describePlan } from "../../../text/dry-run.ts";
import { print, say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";

export const run: Handler<{ watch?: boolean; dryRun?: boolean; ticket?: string }> = async (_, options, screens) => {
  const { watch, dryRun = false, ticket } = options;
  if (ticket !== undefined) return (await import("./steer.ts")).setup([ticket], { dryRun }, screens);
  if (watch && !dryRun) {
    (await import("../../../os/heap.ts")).favourMemory();
    return (await import("./watch.ts")).watchHere(screens, { leading: true });
  }
  return withCrew({ quiet: dryRun }, async (crew, configPath) => {
    say(`Config: ${configPath}`);
    const { pass, failed } = await runOnce(crew, dryRun);
    if (dryRun) say(describePlan(pass.plan, pass.problems));
    // Loaded once the agents have started, since measuring text takes long to set up.
    else print(`\n${(await import("../../terminal/board.ts")).renderBoard(viewOf(crew, pass))}`);
    return failed ? 1 : 0;
  });
};
