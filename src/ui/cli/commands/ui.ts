import { openToFollow } from "../../../app/watch/config-changes.ts";
import { watch } from "../../../app/watch/watch.ts";
import { badInput } from "../../../domain/errors.ts";
import { openInBrowser } from "../../../os/browser.ts";
import { printLogLine, say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { untilInterrupted } from "../signals.ts";

function parsePort(text: string): number {
  if (/^\d{1,5}$/.test(text) && Number(text) <= 65_535) return Number(text);
  throw badInput(`"${text}" is not a port`, "Give a number from 0 to 65535.");
}

export async function offerBoard(heading: string, url: string, open: boolean): Promise<void> {
  say(`${heading} ${url}`);
  if (open && !(await openInBrowser(url))) say("No browser could be opened. Open that link in one.");
}

export function ui(defaultPort: number): Handler<{ port?: string; open: boolean }> {
  return async (_, options, screens) => {
    const port = options.port === undefined ? defaultPort : parsePort(options.port);
    const { crew, file } = await openToFollow({ print: printLogLine });
    const stop = untilInterrupted();
    const board = await screens.board(crew, port);
    if (!("close" in board)) return void (await offerBoard("The board is already running at", board.url, options.open));
    const watching = watch(crew, { leading: false, display: board, stop, follow: file });
    const warning = "Whoever has the link can steer your agents. Ctrl-C stops the board and leaves them running.";
    await Promise.all([watching, offerBoard("The board is at", board.url, options.open).then(() => say(warning))]);
    // Whatever the board still has under way is left as a crash would leave it, and the next pass takes it up.
    process.exit(0);
  };
}
