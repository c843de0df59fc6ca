// How each service wants a notice. Nothing in one may mention anybody, or be read as markup.
import type { WebhookKind } from "../../../domain/config/notifications.ts";
import type { Notice } from "../../../domain/notice.ts";
import { inert, oneLine } from "../../../os/text.ts";

export interface Service {
  name: string;
  /** The least time between two requests. */
  spacingMs: number;
  request(notice: Notice): { query?: Record<string, string>; contentType: string; body: string };
}

const MAX_HEADING = 200;
const MAX_LINK = 500;
/** Slack cuts a message at 40,000 characters, and asks for no more than this. */
const MAX_SLACK_LENGTH = 4000;
const MAX_DISCORD_LENGTH = 2000;
/** From 4,096 bytes on, ntfy makes an attachment of a message. */
const MAX_NTFY_BYTES = 4095;
const SUPPRESS_EMBEDS = 1 << 2;
const JSON_TYPE = "application/json";

type Escape = (text: string) => string;

/** The escaped text, cut to the limit between whole characters and whole escapes. */
function fit(text: string, limit: number, toSafe: Escape, sizeOf = (each: string): number => each.length): string {
  const characters = [...text.slice(0, limit + 2)];
  for (let kept = characters.length; ; kept = Math.floor(kept * 0.95)) {
    const safe = toSafe(characters.slice(0, kept).join("") + (kept < characters.length ? "…" : ""));
    if (sizeOf(safe) <= limit || kept === 0) return safe;
  }
}

function headingOf({ ticket, state, title }: Notice): string {
  return oneLine(`${ticket} ${state}: ${title}`);
}

/** A Markdown ticket's address is a file, which no phone can open. */
function linkOf({ url }: Notice): string | undefined {
  return /^https?:\/\/[^\s<>]+$/.test(url) && url.length <= MAX_LINK ? url : undefined;
}

/** The heading, as much of the message as fits, and the link. */
function asOneText(notice: Notice, limit: number, toSafe: Escape): string {
  const heading = fit(headingOf(notice), MAX_HEADING, toSafe);
  const link = toSafe(linkOf(notice) ?? "");
  const message = fit(inert(notice.message), limit - heading.length - link.length - 2, toSafe);
  return [heading, message, link].filter(Boolean).join("\n");
}

/** Every mention and link in Slack is between angle brackets. Some servers that take its form also read a bare one. */
const forSlack: Escape = (text) =>
  text
    .replaceAll("&", "&amp;")
    .replaceAll("<", "&lt;")
    .replaceAll(">", "&gt;")
    .replace(/@(?=(here|channel|everyone|all)\b)/gi, "@\u200b");

/** A backslash would become a part of an address. */
const forDiscord: Escape = (text) =>
  text.replace(/(https?:\/\/[^\s<>()[\]]+)|[\\*_~`|<>[\]]|^[#-]/gm, (found, address) => address ?? `\\${found}`);

export const SERVICES: Record<WebhookKind, Service> = {
  slack: {
    name: "Slack",
    spacingMs: 1000,
    request: (notice) => ({
      contentType: JSON_TYPE,
      body: JSON.stringify({
        text: asOneText(notice, MAX_SLACK_LENGTH, forSlack),
        mrkdwn: false,
        link_names: false,
        unfurl_links: false,
        unfurl_media: false,
      }),
    }),
  },
  discord: {
    name: "Discord",
    spacingMs: 400,
    request: (notice) => ({
      // Without it, Discord reports no error for a message that it does not keep.
      query: { wait: "true" },
      contentType: JSON_TYPE,
      body: JSON.stringify({
        content: asOneText(notice, MAX_DISCORD_LENGTH, forDiscord),
        allowed_mentions: { parse: [] },
        flags: SUPPRESS_EMBEDS,
      }),
    }),
  },
  ntfy: {
    name: "ntfy",
    spacingMs: 200,
    request(notice): ReturnType<Service["request"]> {
      const click = linkOf(notice);
      return {
        // In the query and not in headers, where only ASCII is safe.
        query: { title: fit(headingOf(notice), MAX_HEADING, String), ...(click && { click }) },
        contentType: "text/plain; charset=utf-8",
        // ntfy shows an empty message as "triggered".
        body: fit(inert(notice.message).trim() || notice.state, MAX_NTFY_BYTES, String, Buffer.byteLength),
      };
    },
  },
};
