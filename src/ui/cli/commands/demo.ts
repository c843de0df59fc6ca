import type { Crew } from "../../../app/crew.ts";
import { keepWorking, openDemo, playDemo } from "../../../app/demo/demo.ts";
import { DEMO_FILES, DEMO_TICKETS } from "../../../app/demo/sample.ts";
import { createThrowAway, type ThrowAway } from "../../../app/demo/throw-away.ts";
import type { CrewView } from "../../../app/view.ts";
import type { Screens } from "../../../app/watch/display.ts";
import { watch } from "../../../app/watch/watch.ts";
import { renderBoard } from "../../terminal/board.ts";
import { print, printLogLine, say } from "../../terminal/output.ts";
import { renderRun } from "../../terminal/run.ts";
import { styled } from "../../terminal/style.ts";
import type { Handler } from "../command.ts";
import { untilInterrupted } from "../signals.ts";
import { offerBoard } from "./ui.ts";

const NEXT = `Try next:
  crew demo --agent claude   the same with a real agent
  crew init                  set crew up for your own tickets
  crew run --watch           and let it work
In a checkout of crew, write npx crew for crew.`;

async function show(crew: Crew, sample: ThrowAway, stop: AbortSignal): Promise<boolean> {
  let shownAtWork = false;
  const showOnceAtWork = (view: CrewView): void => {
    const { runs } = view;
    if (shownAtWork || runs.length === 0 || runs.some(({ state }) => state === "preparing")) return;
    shownAtWork = true;
    print(`\n${renderBoard(view)}\n`);
  };
  const { view, delivered } = await playDemo(crew, sample, stop, showOnceAtWork);
  print(`\n${renderBoard(view)}\n`);
  for (const run of view.runs) if (run.needsPerson) print(`${renderRun(run)}\n`);
  if (!delivered) return false;
  print(styled("bold", "Delivered to the sample's remote:"));
  await sample.git({ argv: ["git", "fetch", "--quiet", "origin"] });
  say(
    await sample.git({
      argv: ["git", "log", "--graph", "--remotes", "--format=%h %s%d", "--decorate-refs=refs/remotes"],
    }),
  );
  return true;
}

async function showOnBoard(
  screens: Screens,
  crew: Crew,
  sample: ThrowAway,
  stop: AbortSignal,
  open: boolean,
): Promise<void> {
  const board = await screens.board(crew, 0);
  const over = new AbortController();
  const watching = "close" in board && watch(crew, { leading: false, display: board, stop: over.signal });
  try {
    await offerBoard("The board is at", board.url, open);
    await show(crew, sample, stop);
    if (stop.aborted) return;
    say(`\nThe board stays open until Ctrl-C: ${board.url}`);
    await keepWorking(crew, stop);
  } finally {
    over.abort();
    await watching;
  }
}

export const demo: Handler<{ agent?: string; ui?: boolean; open: boolean }> = async (
  _,
  { agent, ui, open },
  screens,
) => {
  const stop = untilInterrupted();
  const sample = await createThrowAway(DEMO_FILES);
  let quiet = false;
  let crew: Crew | undefined;
  try {
    const who = agent ?? "a scripted stand-in that calls no model";
    say(`A demo with ${DEMO_TICKETS.length} tickets in a throw-away repository. The agent is ${who}.`);
    crew = await openDemo(sample, agent, (level, line) => quiet || printLogLine(level, line));
    say(`To look in, from another terminal: TMUX= TMUX_TMPDIR=${sample.root} tmux attach\n`);
    if (ui) {
      await showOnBoard(screens, crew, sample, stop, open);
      return void print(`\n${NEXT}`);
    }
    const delivered = await show(crew, sample, stop);
    print(delivered ? NEXT : "The demo stopped before every ticket was delivered.");
    return delivered ? 0 : 1;
  } finally {
    quiet = true;
    await sample.dispose(crew);
  }
};
