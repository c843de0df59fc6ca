import * as z from "zod";
import { section, text } from "./fields.ts";

const WEBHOOK_KINDS = ["slack", "discord", "ntfy"] as const;
export type WebhookKind = (typeof WEBHOOK_KINDS)[number];

function kindOf({ hostname, pathname }: URL): WebhookKind | undefined {
  // Discord takes Slack's form at its own address with /slack added.
  if (/^hooks\.slack(-gov)?\.com$/.test(hostname) || /^\/services\/.|\/webhooks\/.+\/slack\/?$/.test(pathname))
    return "slack";
  if (/^\/api(\/v\d+)?\/webhooks\/./.test(pathname)) return "discord";
  return /^\/[\w-]{1,64}\/?$/.test(pathname) ? "ntfy" : undefined;
}

const AS_OBJECT = `{ url, kind }, with kind one of ${WEBHOOK_KINDS.join(", ")}`;

const webhook = z
  .union([z.string(), section({ url: z.string(), kind: z.enum(WEBHOOK_KINDS).optional() })], {
    error: `must be an address, or ${AS_OBJECT}`,
  })
  .transform((written, context) => {
    const given = typeof written === "string" ? { url: written, kind: undefined } : written;
    const url = given.url.trim();
    const isAddress = /^https?:\/\//i.test(url) && URL.canParse(url);
    const kind = isAddress && (given.kind ?? kindOf(new URL(url)));
    if (kind) return { url, kind };
    const message = isAddress
      ? `is not an address whose service crew can tell; write ${AS_OBJECT}`
      : "must be an address that starts with https:// or http://";
    context.addIssue({ code: "custom", message });
    return z.NEVER;
  });

export const notifications = section({
  desktop: z.boolean().default(true),
  /** Shell text, given `CREW_TICKET`, `CREW_STATE` and `CREW_MESSAGE`. */
  command: text.optional(),
  /** The address of a Slack or Discord webhook or of an ntfy topic, or `{ url, kind }`. It is kept secret. */
  webhook: webhook.optional(),
});
