import type { NotificationsConfig } from "../../domain/config.ts";
import type { Host } from "../../domain/host.ts";
import type { Notifier } from "../../domain/notice.ts";
import { notifyByCommand } from "./command.ts";
import { notifyDesktop } from "./desktop.ts";

export { openWebhook } from "./webhook/webhook.ts";

/** Those on this machine. */
export function openNotifier(host: Host, config: NotificationsConfig, terminalKind: string): Notifier {
  return async (notice) => {
    const outcomes = await Promise.allSettled([
      config.command ? notifyByCommand(host, config.command, notice) : undefined,
      config.desktop ? notifyDesktop(host, terminalKind, notice) : undefined,
    ]);
    for (const outcome of outcomes) if (outcome.status === "rejected") throw outcome.reason;
  };
}
