import type { Host } from "../../domain/host.ts";
import type { Notice } from "../../domain/notice.ts";
import { execOrThrow } from "../../os/exec.ts";
import { shellCommand } from "../../os/shell.ts";
import { inert } from "../../os/text.ts";

const TIMEOUT_MS = 10_000;
// One variable holds at most 128 KiB.
const MESSAGE_LENGTH = 16_000;

export async function notifyByCommand(host: Host, command: string, notice: Notice): Promise<void> {
  const env = {
    CREW_TICKET: inert(notice.ticket),
    CREW_STATE: notice.state,
    CREW_MESSAGE: inert(notice.message).slice(0, MESSAGE_LENGTH),
  };
  await execOrThrow(host, { ...shellCommand(command), env }, "The notification command failed", {
    timeoutMs: TIMEOUT_MS,
    remedy: "Check notifications.command in the config.",
  });
}
