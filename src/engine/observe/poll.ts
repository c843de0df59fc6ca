import { CrewError } from "../../domain/errors.ts";

/** Something that takes time to ask. A pass takes its last answer and never waits, so one slow answer holds up no other. */
export class Poll<T> {
  /** Undefined before the first answer and after a failure. */
  value: T | undefined;
  error: unknown;
  /** In a row. */
  failures = 0;
  /** When it last answered or failed. */
  settledAt: number | undefined;
  pending = false;
  private readonly onSettled: (poll: Poll<T>) => void;

  constructor(onSettled: (poll: Poll<T>) => void) {
    this.onSettled = onSettled;
  }

  age(now: number): number {
    return this.settledAt === undefined ? Number.POSITIVE_INFINITY : now - this.settledAt;
  }

  isLimited(now: number): boolean {
    return this.error instanceof CrewError && now < (this.error.retryAt ?? 0);
  }

  ask(read: () => Promise<T>): void {
    if (this.pending) return;
    this.pending = true;
    const settle = (value: T | undefined, error: unknown, failures: number): void => {
      Object.assign(this, { value, error, failures, settledAt: Date.now(), pending: false });
      this.onSettled(this);
    };
    read().then(
      (value) => settle(value, undefined, 0),
      (error: unknown) => settle(undefined, error, this.failures + 1),
    );
  }
}
