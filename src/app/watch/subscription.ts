import { CrewError } from "../../domain/errors.ts";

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

/** Listens for Linear's webhook on whichever port the config in force names. */
export class Webhook {
  private readonly onChange: () => void;
  private listener: { port: number; close(): void } | undefined;

  constructor(poll: () => void) {
    this.onChange = paced(poll);
  }

  /** If the new port cannot be had, the old one stays. */
  async moveTo(port: number | undefined): Promise<void> {
    if (port === this.listener?.port) return;
    const next = port === undefined ? undefined : await this.listen(port);
    this.listener?.close();
    this.listener = next;
  }

  private async listen(port: number): Promise<{ port: number; close(): void }> {
    const secret = process.env.LINEAR_WEBHOOK_SECRET?.trim();
    if (!secret) {
      throw new CrewError("linear.webhookPort is set, but LINEAR_WEBHOOK_SECRET is not", {
        kind: "input",
        remedy: "Set it to the signing secret on the webhook's page in Linear's API settings, or remove the port.",
      });
    }
    const { listenForWebhooks } = await import("../../adapters/trackers/linear/webhook.ts");
    return listenForWebhooks({ port, secret, onChange: this.onChange });
  }
}
