import { CrewError } from "./errors.ts";

/** What a person typed or wrote is wrong, so trying again changes nothing. */
export function badInput(message: string, remedy?: string, cause?: unknown): CrewError {
  return new CrewError(message, { kind: "input", remedy, cause });
}
