export const RUN_STATES = [
  "preparing",
  "working",
  "needs-input",
  "verifying",
  "awaiting-approval",
  "in-review",
  "waiting",
  "paused",
  "failed",
  "done",
] as const;
export type RunState = (typeof RUN_STATES)[number];
