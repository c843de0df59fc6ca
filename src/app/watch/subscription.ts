import type { Subscription } from "../../domain/tracker.ts";

const GAP_MS = 500;
const BURST = 10;
const REFILL_MS = 20_000;

/**
 * Lets the first call through at once and folds those that follow closely into one more. Past a burst, only one
 * in `REFILL_MS` gets through: a flood costs little of the rate limit, and the usual probes still see each change.
 */
export function paced(poll: () => void): () => void {
  let allowance = BURST;
  let lastAt = performance.now();
  let resting = false;
  let owed = false;
  function wake(): void {
    owed = resting;
    if (resting) return;
    allowance = Math.min(BURST, allowance + Math.max(0, performance.now() - lastAt) / REFILL_MS);
    lastAt = performance.now();
    if (allowance < 1) return;
    allowance -= 1;
    resting = true;
    setTimeout(() => {
      resting = false;
      if (owed) wake();
    }, GAP_MS).unref();
    poll();
  }
  return wake;
}

/** Hears of changes from whichever source the config in force names. */
export class Subscriber {
  private readonly onChange: () => void;
  private open: { key: string; close(): void } | undefined;

  constructor(poll: () => void) {
    this.onChange = paced(poll);
  }

  /** If the new one cannot be opened, the old one stays. */
  async moveTo(subscription: Subscription | undefined): Promise<void> {
    if (subscription?.key === this.open?.key) return;
    const next = subscription && { key: subscription.key, close: (await subscription.open(this.onChange)).close };
    this.open?.close();
    this.open = next;
  }
}
