import { openCrew } from "../../../app/open.ts";
import { CrewError, explain } from "../../../domain/errors.ts";
import type { Crew } from "../../../engine/crew.ts";
import { printLogLine, say } from "../../terminal/output.ts";
import { openInBrowser } from "../../web/browser.ts";
import type { Board } from "../../web/server.ts";
import { startOrFindBoard } from "../../web/single.ts";
import type { Handler } from "../command.ts";
import { withCrew } from "../session.ts";
import { untilInterrupted } from "../signals.ts";
import { DEFAULT_BOARD_PORT } from "../specs/board.ts";
import { edits, fileStamp } from "../../../app/watch/config-changes.ts";
import { changedConfig } from "../watch/reload.ts";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new CrewError(`"${text}" is not a port`, { kind: "input", remedy: "Give a number from 0 to 65535." });
}

export async function offerBoard(heading: string, url: string, open: boolean): Promise<void> {
  say(`${heading} ${url}`);
  if (open && !(await openInBrowser(url))) say("No browser could be opened. Open that link in one.");
}

/** What is started from the board follows the config as it now is, like any command. */
async function followConfig(board: Board, first: Crew, path: string, stop: AbortSignal): Promise<Crew> {
  let crew = first;
  for await (const _ of edits(path, fileStamp(path), stop)) {
    try {
      const config = await changedConfig(path, crew);
      if (config === undefined) continue;
      crew = openCrew(config, { print: printLogLine });
      board.adopt(crew);
    } catch (error) {
      crew.log.warn(`The config was not reloaded, and the last one stays. ${explain(error)}`);
    }
  }
  return crew;
}

export const ui: Handler<{ port?: string; open: boolean }> = async (_, options) => {
  const port = options.port === undefined ? DEFAULT_BOARD_PORT : parsePort(options.port);
  await withCrew({}, async (crew, configPath) => {
    const stop = untilInterrupted();
    const board = await startOrFindBoard(crew, port);
    if (!("close" in board)) return offerBoard("The board is already running at", board.url, options.open);
    const following = followConfig(board, crew, configPath, stop);
    await offerBoard("The board is at", board.url, options.open);
    say("Whoever has the link can steer your agents. Ctrl-C stops the board and leaves them running.");
    const last = await following;
    await Promise.all([board.close(), last.journal.flush()]);
  });
  // Whatever the board still has under way is left as a crash would leave it, and the next pass takes it up.
  process.exit(0);
};
