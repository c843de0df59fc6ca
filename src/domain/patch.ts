import { type Attempt, attemptSchema } from "./attempt.ts";
import { type Checkout, checkoutSchema, type Delivery, deliverySchema } from "./checkout.ts";
import type { Reason } from "./reason.ts";
import { type Checking, checkingSchema } from "./round.ts";
import { type Run, workedMs } from "./run.ts";
import type { State } from "./state.ts";

type WithoutSince<Each> = Each extends unknown ? Omit<Each, "since"> : never;
export type NextState = WithoutSince<State>;

declare const NAMED: unique symbol;

/** A change of state. Only plan/transitions.ts makes one. */
export interface Transition {
  readonly [NAMED]: true;
  name: string;
  to: NextState;
  /** The state begins anew although its name is the same, as with a second question. */
  renews?: boolean;
}

type Fields = Pick<Run, "ticket" | "host" | "usage" | "measuredAt" | "budgetFrom"> &
  Omit<Attempt, "checking"> &
  Checking &
  Omit<Checkout, "delivery"> &
  Delivery;

/**
 * A change to a run. No two parts of the record share a field's name, so a patch is flat and two can be joined by
 * spreading. A checkout's fields go to the one that the agent works in. `reason` rewords the state that the run is in.
 */
export type RunPatch = Partial<Fields> & { transition?: Transition; reason?: Reason };

const RUN_FIELDS = { ticket: true, host: true, usage: true, measuredAt: true, budgetFrom: true };

function partOf(patch: RunPatch, fields: object): object {
  return Object.fromEntries(Object.entries(patch).filter(([name]) => name in fields));
}

function stateAfter({ state }: Run, { transition, reason }: RunPatch, now: number): State {
  const stays = transition?.to.name === state.name && !transition.renews;
  const next = transition ? ({ ...transition.to, since: stays ? state.since : now } as State) : state;
  return reason ? { ...next, reason } : next;
}

/** The one way a run changes. */
export function patched(run: Run, patch: RunPatch, now: number): Run {
  const { attempt } = run;
  const [checkout, ...others] = run.checkouts;
  const state = stateAfter(run, patch, now);
  const former = patch.base && checkout.base?.commit !== patch.base.commit ? checkout.base?.commit : undefined;
  return {
    ...run,
    ...partOf(patch, RUN_FIELDS),
    state,
    workedMs: state.name === run.state.name ? run.workedMs : workedMs(run, now),
    attempt: {
      ...attempt,
      ...partOf(patch, attemptSchema.shape),
      checking: { ...attempt.checking, ...partOf(patch, checkingSchema.shape) },
    },
    checkouts: [
      {
        ...checkout,
        formerBases: former ? [...checkout.formerBases, former] : checkout.formerBases,
        ...partOf(patch, checkoutSchema.shape),
        delivery: { ...checkout.delivery, ...partOf(patch, deliverySchema.shape) },
      },
      ...others,
    ],
  };
}
