import * as z from "zod";
import { reasonSchema } from "./reason.ts";

/** As people see them. A run that is being cleaned up is shown in the state that it came from. */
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

/** `stopped` is for finished work that cannot go on: out of rounds, no change, no verdict, or not deliverable. */
const INPUT_CAUSES = ["question", "stall", "diverged", "lead", "stopped"] as const;
export type InputCause = (typeof INPUT_CAUSES)[number];

/** Where a run that has stopped goes on: with a launch, or, if its agent's turn is over, with its checks. */
const returnsTo = z.enum(["preparing", "verifying"]);

const common = z.object({ since: z.number(), reason: reasonSchema });

export const stateSchema = z.discriminatedUnion("name", [
  common.extend({ name: z.literal(["preparing", "working", "awaiting-approval", "in-review", "done"]) }),
  common.extend({
    name: z.literal("needs-input"),
    cause: z.enum(INPUT_CAUSES),
    question: z.string().optional(),
    /** The question is a dialog, which only the terminal can answer. */
    dialog: z.boolean().optional(),
    returnsTo,
  }),
  /** With `retryAt`, a delivery has been put off. */
  common.extend({ name: z.literal("verifying"), retryAt: z.number().optional() }),
  common.extend({ name: z.literal("waiting"), retryAt: z.number(), returnsTo }),
  common.extend({ name: z.literal("paused"), returnsTo }),
  /** With `retryAt`, it never started, and is tried again for as long as its ticket stays in todo. */
  common.extend({ name: z.literal("failed"), retryAt: z.number().optional(), returnsTo }),
  common.extend({ name: z.literal("cleaning-up"), from: z.enum(RUN_STATES), returnsTo }),
]);
export type State = z.infer<typeof stateSchema>;
export type StateName = State["name"];

export function shownState(state: State): RunState {
  return state.name === "cleaning-up" ? state.from : state.name;
}

export function retryAtOf(state: State): number | undefined {
  return "retryAt" in state ? state.retryAt : undefined;
}
