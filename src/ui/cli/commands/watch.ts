import { openToFollow } from "../../../app/watch/config-changes.ts";
import type { Screens } from "../../../app/watch/display.ts";
import { watch } from "../../../app/watch/watch.ts";
import { ownsTerminal } from "../../terminal/foreground.ts";
import { say } from "../../terminal/output.ts";
import type { Handler } from "../command.ts";
import { jsonDisplay, plainDisplay } from "../plain-display.ts";
import { untilInterrupted } from "../signals.ts";

const GRACE_MS = 1500;

export async function watchHere(screens: Screens, { leading = false, json = false }): Promise<undefined> {
  const quit = new AbortController();
  const stop = AbortSignal.any([untilInterrupted(), quit.signal]);
  const display = json
    ? jsonDisplay()
    : (await ownsTerminal())
      ? await screens.terminalView(() => quit.abort())
      : plainDisplay(leading);
  const { crew, file } = await openToFollow({ logToFile: leading, print: display.print });
  if (leading) say(`Config: ${file.path}`);
  const onStarted = (): void => {
    if (leading) display.print("info", "Watching. Ctrl-C stops crew and leaves the agents running.");
  };
  // What has not ended after the grace is left as a crash would leave it, and the next pass takes it up.
  await watch(crew, { leading, display, stop, follow: file, onStarted }).finally(() =>
    setTimeout(() => process.exit(), GRACE_MS).unref(),
  );
  if (leading) say("Stopped. The agents are still running.");
}

export const watchBeside: Handler<{ json?: boolean }> = (_, { json }, screens) => watchHere(screens, { json });
