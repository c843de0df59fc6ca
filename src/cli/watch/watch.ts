import { Loop, type Pass } from "../../engine/loop.ts";
import { viewOf } from "../../engine/view.ts";
import { LOCAL_HOST } from "../../model/host.ts";
import { print, say } from "../output.ts";
import { renderBoard } from "../render/board.ts";
import { withCrew } from "../session.ts";
import { untilInterrupted } from "../signals.ts";

export async function watch(): Promise<never> {
  await withCrew({}, async (crew, configPath) => {
    say(`Config: ${configPath}`);
    await Promise.all([crew.tracker(), crew.site(LOCAL_HOST)]);
    say("Watching. Ctrl-C stops crew and leaves the agents running.");
    let shown: string | undefined;
    const show = (pass: Pass): void => {
      if (pass.world.board === undefined || pass.plan.work.length > 0 || pass.plan.needs.models.size > 0) return;
      const view = viewOf(pass, crew.queue.last);
      const digest = JSON.stringify([view.runs.map(({ run, state }) => [run, state]), view.queue, view.problems]);
      if (digest !== shown) print(`\n${renderBoard(view)}\n`);
      shown = digest;
    };
    await new Loop(crew, { watchUntil: untilInterrupted(), onPass: show }).run();
    say("Stopped. The agents are still running.");
  });
  // Whatever is under way is left as a crash would leave it, and the next pass takes it up.
  process.exit(0);
}
