import type { InboxItem } from "../../app/inbox.ts";
import type { UsageGroup, UsageRow } from "../../app/usage.ts";
import type { CrewView, RunView } from "../../app/view.ts";
import type { QueueCard, RunCard } from "./cards.ts";

export type { QueueCard, RunCard };

export interface BoardStatus extends Pick<CrewView, "queueAsOf" | "launchesHeld" | "problems"> {
  /** Whether a `crew run --watch` is at work beside the board. */
  watching: boolean;
  /** The journal's last sequence. */
  journalled: number;
}

export interface BoardState {
  runs: RunCard[];
  /** Cleaned up lately, newest first. */
  finished: RunCard[];
  queue: QueueCard[];
  needs: InboxItem[];
  status: BoardStatus;
}

export interface ListChange<Item> {
  put: Item[];
  drop: string[];
  /** Every key, when keeping items in place and appending new ones would give another order. */
  order?: string[];
}

export type BoardChange = {
  [Part in keyof BoardState]?: BoardState[Part] extends (infer Item)[] ? ListChange<Item> : BoardState[Part];
};

export type FeedEvent = { id: string } & (
  | { event: "snapshot"; data: BoardState }
  | { event: "change"; data: BoardChange }
);

export interface RunDetail extends RunView {
  /** It has been cleaned up, so nothing can be asked of it. */
  finished: boolean;
  usage: Record<"role" | "model", UsageRow[]>;
}

export type RunRequest =
  | { action: "pause" | "resume" | "cleanup" }
  | { action: "approve" | "overrule"; commit: string }
  | { action: "send" | "reject"; text: string };

/** What came of something that a person asked for. */
export interface Outcome {
  message: string;
  failed?: boolean;
  run?: string;
}

export interface TicketChoices {
  repositories: string[];
  models: string[];
  defaultModel: string;
}

export type UsageReport = Record<UsageGroup, UsageRow[]>;
