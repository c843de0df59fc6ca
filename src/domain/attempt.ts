import * as z from "zod";
import { owedPostSchema } from "./notice.ts";
import { checkingSchema, freshChecking, jobSchema, type TeamRequest } from "./round.ts";
import { RUN_STATES } from "./state.ts";

const text = z.string();
const number = z.number();
const flag = z.boolean();

/** One start of the developer agent, with the install step before it if that is still owed. */
const launch = z.object({
  sequence: number,
  /** `ending` is the decision that the agent must stop; `ended` is the fact that nothing of it is left. */
  phase: z.enum(["opening", "installing", "running", "ending", "ended"]),
  at: number,
  /** The terminal server's, once the terminal is open. */
  generation: text.optional(),
  /** When the agent itself was seen to have started. */
  startedAt: number.optional(),
  exitCode: number.optional(),
  nudgedAt: number.optional(),
  /** It resumed a finished conversation for a person, with no prompt. */
  reopened: flag.optional(),
  /** When a person was last known to be using its terminal. */
  usedAt: number.optional(),
  /** When this machine last woke from sleep, before which the agent could show no progress. */
  wokeAt: number.optional(),
  /** When its output was last copied from a runner, and the sign of life that the copy is as new as. */
  copied: z.object({ at: number, activeAt: number.optional() }).optional(),
});
export type Launch = z.infer<typeof launch>;

const message = z.object({
  /** Unique for its source, such as a comment's id or a command's key, so that nothing is sent twice. */
  id: text,
  from: text,
  text,
  state: z.enum(["queued", "sent", "delivered", "undelivered"]),
  /** Of the last change of state. */
  at: number,
  /** The launch whose prompt carried it, if it was not typed. */
  launch: number.optional(),
});
export type Message = z.infer<typeof message>;

/** What the outside world has been told, so that a pass can tell what it still owes. */
const reported = z.object({
  status: z.enum(["todo", "inProgress", "inReview", "done"]).optional(),
  movedAt: number.optional(),
  comment: text.optional(),
  link: text.optional(),
  /** The keys of the last question and the last answer that were posted. */
  question: text.optional(),
  answer: text.optional(),
  settled: flag.optional(),
  /** The state that the terminal shows. */
  label: z.enum(RUN_STATES).optional(),
  /** The `since` of the last state that a person was notified of. */
  notified: number.optional(),
  /** The last commit or answer that a person was told is ready for review. */
  ready: text.optional(),
  /** Set while the webhook is owed the notice of `notified`. */
  post: owedPostSchema.optional(),
});
export type Reported = z.infer<typeof reported>;

/** What the ticket last said of whether it is to be worked. Only a change counts, so a person can overrule it. */
const standing = z.object({ backlog: flag, labelled: flag, startedIn: text.optional(), at: number });
export type Standing = z.infer<typeof standing>;

/** One claim on the ticket, and one conversation. */
export const attemptSchema = z.object({
  number,
  claim: z.object({ attempt: number, commentId: text }).optional(),
  /** A name in `models.definitions`. */
  agent: text,
  /** An agent has been started, as the developer or in a role. */
  started: flag,
  standing: standing.optional(),
  reported,
  /** The prompt is on the host. */
  promptWritten: flag,
  /**
   * A digest of the ticket's text as the agent has it, the source's last answer that only seemed to differ, and the
   * last edit by an outsider that a person was asked about.
   */
  told: z.object({ wording: text, checked: number.optional(), outsiderAt: number.optional() }).optional(),
  /** The developer agent has been given it. */
  promptDelivered: flag,
  sessionId: text.optional(),
  /** What its agents need on top of the allow-list. */
  allowedHosts: z.array(text),
  /** The latest. Launches and messages are counted on from one attempt to the next. */
  launch: launch.optional(),
  retries: number,
  messages: z.array(message),
  /** The agent's words when it first finished the change, then those of its latest turn. */
  summary: text.optional(),
  /** The ids of the comments that were commands. */
  obeyed: z.array(text).optional(),
  /** The ticket asks for findings, not for a change. */
  wantsAnswer: flag.optional(),
  /** The words that ended the last turn, if they may be the delivery. `marked` when the agent said that they are. */
  answer: z.object({ key: text, text, marked: flag }).optional(),
  /** Kept from the last agent or install step that ended badly. */
  lastFailure: z.object({ exitCode: number.optional(), output: text }).optional(),
  jobs: z.array(jobSchema),
  checking: checkingSchema,
});
export type Attempt = z.infer<typeof attemptSchema>;

export function firstAttempt(agent: string, request: TeamRequest = {}): Attempt {
  const flags = { started: false, promptWritten: false, promptDelivered: false };
  const lists = { allowedHosts: [], messages: [], jobs: [] };
  return { number: 1, agent, reported: {}, retries: 0, checking: freshChecking(request), ...flags, ...lists };
}
