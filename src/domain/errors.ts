export type ErrorKind =
  /** The command line or a file that the user wrote is wrong; trying again changes nothing. */
  | "input"
  /** A source did not answer, so what it knows is unknown. Worth trying again. */
  | "unavailable"
  | "rate-limited"
  | "failed";

export interface ErrorDetails {
  kind?: ErrorKind;
  remedy?: string;
  /** Epoch milliseconds before which trying again is pointless. */
  retryAt?: number;
  cause?: unknown;
}

/** An error that a person can act on: it names the cause and, where there is one, the remedy. */
export class CrewError extends Error {
  readonly kind: ErrorKind;
  readonly remedy: string | undefined;
  readonly retryAt: number | undefined;

  constructor(message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.name = "CrewError";
    this.kind = details.kind ?? "failed";
    this.remedy = details.remedy;
    this.retryAt = details.retryAt;
  }
}

/** Another crew has the ticket. It is no failure, and is not asked again for a while. */
export class ClaimLost extends Error {}

/** What a person typed or wrote is wrong, so trying again changes nothing. */
export function badInput(message: string, remedy?: string, cause?: unknown): CrewError {
  return new CrewError(message, { kind: "input", remedy, cause });
}

/** The cause and the remedy as one piece of text. */
export function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  if (!(error instanceof CrewError) || error.remedy === undefined) return error.message;
  const joiner = error.message.includes("\n") ? "\n" : /[.!?]$/.test(error.message) ? " " : ". ";
  return `${error.message}${joiner}${error.remedy}`;
}

/** Whether the same call may well succeed later. */
export function isTransient(error: unknown): error is Error & Pick<ErrorDetails, "retryAt"> {
  if (error instanceof CrewError && (error.kind === "unavailable" || error.kind === "rate-limited")) return true;
  // Node and git both say it in the system's words.
  return error instanceof Error && /no space left on device|disk quota exceeded/i.test(error.message);
}
