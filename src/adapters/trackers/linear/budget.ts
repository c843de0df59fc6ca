import type { IncomingHttpHeaders } from "node:http";
import { CrewError } from "../../../domain/errors.ts";

const HOUR_MS = 3_600_000;
const MIN_PROBE_DELAY_MS = 5000;
/** Of each hourly limit. With the full polls, an idle crew stays within 30%. */
const PROBE_SHARE = 0.28;
const BLIND_WAIT_MS = 60_000;

/** What Linear's headers last said about the key's hourly limits. */
export class Budget {
  #headers: IncomingHttpHeaders = {};
  #probeComplexity = 0;
  #blockedUntil = 0;

  record(headers: IncomingHttpHeaders, isProbe: boolean): void {
    if (headers["x-ratelimit-requests-limit"] !== undefined) this.#headers = headers;
    if (isProbe) this.#probeComplexity = Number(headers["x-complexity"]) || 0;
  }

  /** Stops all requests until the limit that was hit resets. */
  block(headers: IncomingHttpHeaders): void {
    const resets = ["requests", "endpoint-requests", "complexity"]
      // A query is refused while some points remain, if it needs more.
      .filter((limit) => Number(headers[`x-ratelimit-${limit}-remaining`]) < (limit === "complexity" ? 10_000 : 1))
      .map((limit) => Number(headers[`x-ratelimit-${limit}-reset`]) || 0);
    const serverNow = Date.parse(headers.date ?? "") || Date.now();
    const wait = Number(headers["retry-after"]) * 1000 || Math.max(...resets) - serverNow;
    this.#blockedUntil = Date.now() + (wait > 0 ? Math.min(wait, HOUR_MS) : BLIND_WAIT_MS);
  }

  refuseWhileBlocked(): void {
    if (Date.now() >= this.#blockedUntil) return;
    throw new CrewError("Linear's rate limit is used up", {
      kind: "rate-limited",
      retryAt: this.#blockedUntil,
      remedy: `It resets at ${new Date(this.#blockedUntil).toTimeString().slice(0, 8)}.`,
    });
  }

  probeDelayMs(): number {
    const delays = Object.entries({ requests: 1, complexity: this.#probeComplexity }).map(([name, cost]) => {
      const limit = Number(this.#headers[`x-ratelimit-${name}-limit`]);
      const left = Number(this.#headers[`x-ratelimit-${name}-remaining`]) / limit;
      const steady = Math.max(MIN_PROBE_DELAY_MS, (HOUR_MS * cost) / (limit * PROBE_SHARE));
      // The user's other tools share the limit, so slow down once half of it is gone.
      return steady * Math.min(Math.max(1, 0.5 / left), 20) || MIN_PROBE_DELAY_MS;
    });
    return Math.ceil(Math.max(...delays, this.#blockedUntil - Date.now()));
  }
}
