import * as z from "zod";
import { MAX_ROUNDS } from "../roles.ts";
import { FINDING_SEVERITIES } from "../round.ts";
import { duration, section, text } from "./fields.ts";

const role = section({
  /** A name in `models.definitions`. Default: `models.default`. */
  agent: text.toLowerCase().optional(),
  /** The agent's own name for a model, such as `opus`. */
  model: text.optional(),
  /** Such as `high`, for an agent that has the setting. */
  effort: text.optional(),
  /** Added to the role's prompt. */
  instructions: text.optional(),
}).optional();

export const team = section({
  /** Turns the ticket into acceptance criteria first, and asks on the ticket when it must. */
  lead: role,
  /** Writes a UI spec first. */
  designer: role,
  /** Checks the acceptance criteria. */
  tester: role,
  /** Reads the change, in a read-only worktree. */
  reviewer: role,
  /** Findings this serious, or more, go back to the developer agent. */
  fixThreshold: z.enum(FINDING_SEVERITIES).default("major"),
  /** Rounds of checks, the first included, before a person is asked. */
  maxRounds: z.int().min(1).max(MAX_ROUNDS).default(3),
  /** Times that a pull request's feedback goes to the agent before a person is asked. */
  maxFeedbackTries: z.int().min(0).default(5),
  /** For one role's turn. */
  timeoutMinutes: duration(60_000).default(30),
});

export const gates = section({
  /** For each gate. */
  timeoutMinutes: duration(60_000).default(20),
  /** When a gate fails on the base too: `deliver` the work as unverified, or `hold` it for a person. */
  whenBaseFails: z.enum(["deliver", "hold"]).default("deliver"),
  /** By repository, then gate name: a command that replaces or adds to the repository's own, or `false` for none. */
  repositories: z
    .record(z.string(), z.record(z.string(), z.union([text, z.literal(false)], "must be a command, or false")))
    .default({}),
});
