import { CrewError } from "./errors.ts";

/** One line of `crew doctor`. Whatever is not a pass carries a remedy. */
export type Check =
  | { name: string; result: "pass"; detail: string }
  | { name: string; result: "warn" | "fail"; detail: string; remedy: string };

/** Throws the first failure, with its remedy. */
export function requirePass(checks: readonly Check[]): void {
  for (const check of checks) if (check.result === "fail") throw new CrewError(check.detail, { remedy: check.remedy });
}
