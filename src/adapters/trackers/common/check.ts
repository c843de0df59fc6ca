import type { Check } from "../../../domain/check.ts";
import { CrewError } from "../../../domain/errors.ts";

export function failedCheck(name: string, error: unknown): Check {
  const remedy = (error instanceof CrewError && error.remedy) || "Try again in a moment.";
  return { name, result: "fail", detail: (error as Error).message, remedy };
}
