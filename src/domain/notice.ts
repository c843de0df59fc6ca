import * as z from "zod";
import type { Check } from "./check.ts";
import type { RunState } from "./state.ts";

export interface Notice {
  ticket: string;
  title: string;
  state: RunState | "held";
  message: string;
  /** The pull request, or else the ticket. */
  url: string;
}

/** Tells a person that they are needed. */
export type Notifier = (notice: Notice) => Promise<void>;

export interface Webhook {
  /**
   * Calls `sending` just before the request goes. Rejects with a transient error only when the notice is known not to
   * have been shown, so that trying again cannot show it twice.
   */
  post(notice: Notice, sending?: () => void): Promise<void>;
  check(): Check;
}

/** A notice that the webhook has yet to take, and when to offer it. */
export const owedPostSchema = z.object({ at: z.number(), failures: z.number() });
export type OwedPost = z.infer<typeof owedPostSchema>;
