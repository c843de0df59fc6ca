import type { Host } from "../../domain/host.ts";
import type { Notice } from "../../domain/notice.ts";
import { oneLine } from "../../os/text.ts";

const TIMEOUT_MS = 5_000;
const BODY_LENGTH = 300;
const APPLESCRIPT = ["on run argv", "display notification (item 2 of argv) with title (item 1 of argv)", "end run"];

/** Notification daemons read the body as markup, and notify-send reads backslash escapes in it. */
function forNotifySend(body: string): string {
  return body.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;").replaceAll("\\", "\\\\");
}

/** Shows the notice with the first program that works. A machine with no desktop shows nothing. */
export async function notifyDesktop(host: Host, terminalKind: string, notice: Notice): Promise<void> {
  const title = oneLine(`crew: ${notice.ticket} ${notice.state}`);
  const body = [...oneLine(notice.message)].slice(0, BODY_LENGTH).join("");
  const system =
    host.platform === "darwin"
      ? ["osascript", ...APPLESCRIPT.flatMap((line) => ["-e", line]), "--", title, body]
      : ["notify-send", "--app-name=groundcrew", "--", title, forNotifySend(body)];
  // cmux has no `--`, so a body must not look like one of its flags.
  const inCmux = ["cmux", "notify", "--title", title, "--body", body.replace(/^-/, " -")];
  for (const argv of terminalKind === "cmux" ? [inCmux, system] : [system]) {
    if ((await host.exec({ argv }, { timeoutMs: TIMEOUT_MS })).exitCode === 0) return;
  }
}
