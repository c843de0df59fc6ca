import { setTimeout as sleep } from "node:timers/promises";
import type { WebhookKind } from "../../../domain/config/notifications.ts";
import { CrewError, explain } from "../../../domain/errors.ts";
import type { Notice, Webhook } from "../../../domain/notice.ts";
import { unlessThrown } from "../../../os/files.ts";
import { exchange, type HttpResponse } from "../../../os/http.ts";
import { oneLine } from "../../../os/text.ts";
import { SERVICES } from "./services.ts";

const TIMEOUT_MS = 10_000;
const MAX_ANSWER_BYTES = 1024 * 1024;
/** A notice whose turn is further off is handed back, since its run is locked while it waits. */
const MAX_WAIT_MS = 3000;
/** For a 429 that names no time. ntfy allows one more request in this long. */
const DEFAULT_PAUSE_MS = 5000;
const MAX_PAUSE_MS = 24 * 60 * 60_000;
const REMEDY = "Check notifications.webhook in the config.";

/** How long the service asks to be left alone. Discord also says so before it comes to a 429. */
function pauseMs({ status, headers, body }: HttpResponse): number | undefined {
  const given = headers["retry-after"];
  const seconds = [
    status === 429 ? unlessThrown(() => JSON.parse(body.toString()).retry_after) : undefined,
    given && (Number(given) || (Date.parse(given) - Date.now()) / 1000),
    headers["x-ratelimit-remaining"] === "0" ? Number(headers["x-ratelimit-reset-after"]) : undefined,
  ].find((each) => typeof each === "number" && each > 0);
  if (seconds === undefined) return status === 429 ? DEFAULT_PAUSE_MS : undefined;
  return Math.min(Math.ceil(seconds * 1000), MAX_PAUSE_MS);
}

/** No error of it holds more of the address than its host. */
export function openWebhook({ url, kind }: { url: string; kind: WebhookKind }, env: NodeJS.ProcessEnv): Webhook {
  const { name, spacingMs, request } = SERVICES[kind];
  let nextTurnAt = 0;
  let lastPutOffTo = 0;
  let pausedUntil = 0;

  function putOff(): CrewError {
    // Each gets a time of its own, or they would all come back together and be put off again.
    lastPutOffTo = Math.max(lastPutOffTo + spacingMs, nextTurnAt, pausedUntil);
    return new CrewError(`${name} takes no more notifications just now`, {
      kind: "rate-limited",
      retryAt: lastPutOffTo,
    });
  }

  async function takeTurn(): Promise<void> {
    const at = Math.max(Date.now(), nextTurnAt, pausedUntil);
    if (at - Date.now() > MAX_WAIT_MS) throw putOff();
    nextTurnAt = at + spacingMs;
    await sleep(at - Date.now());
    if (pausedUntil > at) throw putOff();
  }

  async function send(notice: Notice): Promise<HttpResponse> {
    const { query = {}, contentType, body } = request(notice);
    const target = new URL(url);
    for (const [key, value] of Object.entries(query)) target.searchParams.set(key, value);
    const headers = { "content-type": contentType, "user-agent": "groundcrew" };
    let isSent = false;
    const onSent = (): void => {
      isSent = true;
    };
    try {
      return await exchange(target, { headers, body, timeoutMs: TIMEOUT_MS, byteLimit: MAX_ANSWER_BYTES, env, onSent });
    } catch (error) {
      throw isSent ? new CrewError(`${explain(error)}, so the notification may not have arrived`) : error;
    }
  }

  return {
    async post(notice, sending): Promise<void> {
      await takeTurn();
      sending?.();
      const response = await send(notice);
      const { status, body } = response;
      const pause = pauseMs(response);
      if (pause !== undefined) pausedUntil = Math.max(pausedUntil, Date.now() + pause);
      if (status >= 200 && status < 300) return;
      if (status === 429) throw putOff();
      // A server's words can quote the address.
      const said = withoutAddress(oneLine(body.toString()), url).slice(0, 200);
      const words = `${name} refused a notification with HTTP ${status}${said && `: ${said}`}`;
      throw status >= 500 || status === 408
        ? new CrewError(words, { kind: "unavailable", retryAt: pause && pausedUntil })
        : new CrewError(words, { kind: "input", remedy: REMEDY });
    },
    check: () => ({ name: "webhook", result: "pass", detail: `${name} at ${new URL(url).host}; nothing was sent` }),
  };
}

function withoutAddress(text: string, url: string): string {
  const { pathname, password, searchParams } = new URL(url);
  const parts = [...pathname.split("/").slice(-1), password, ...searchParams.values()].filter(Boolean);
  return [pathname, ...parts].reduce((rest, part) => (part.length > 1 ? rest.replaceAll(part, "…") : rest), text);
}
