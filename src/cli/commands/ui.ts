import { once } from "node:events";
import { openInBrowser } from "../../board/browser.ts";
import { startOrFindBoard } from "../../board/single.ts";
import { CrewError } from "../../model/errors.ts";
import type { Handler } from "../command.ts";
import { say } from "../output.ts";
import { withCrew } from "../session.ts";
import { untilInterrupted } from "../signals.ts";
import { DEFAULT_BOARD_PORT } from "../specs/board.ts";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw new CrewError(`"${text}" is not a port`, { kind: "input", remedy: "Give a number from 0 to 65535." });
}

export async function offerBoard(heading: string, url: string, open: boolean): Promise<void> {
  say(`${heading} ${url}`);
  if (open && !(await openInBrowser(url))) say("No browser could be opened. Open that link in one.");
}

export const ui: Handler<{ port?: string; open: boolean }> = async (_, options) => {
  const port = options.port === undefined ? DEFAULT_BOARD_PORT : parsePort(options.port);
  await withCrew({}, async (crew) => {
    const interrupted = once(untilInterrupted(), "abort");
    const board = await startOrFindBoard(crew, port);
    if (!("close" in board)) return offerBoard("The board is already running at", board.url, options.open);
    await offerBoard("The board is at", board.url, options.open);
    say("Whoever has the link can steer your agents. Ctrl-C stops the board and leaves them running.");
    await interrupted;
    await board.close();
  });
  // Whatever the board still has under way is left as a crash would leave it, and the next pass takes it up.
  process.exit(0);
};
