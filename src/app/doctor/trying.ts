import type { Check } from "../../domain/check.ts";
import { CrewError } from "../../domain/errors.ts";

export function failure(name: string, error: unknown, otherwise = "Mend that, then run `crew doctor` again."): Check {
  const detail = error instanceof Error ? error.message : String(error);
  const remedy = (error instanceof CrewError && error.remedy) || otherwise;
  return { name, result: "fail", detail, remedy };
}

/** One part that cannot even be opened is one failure, and the other parts are still tried. */
export async function trying(name: string, check: () => Promise<Check | Check[]>): Promise<Check[]> {
  try {
    return [await check()].flat();
  } catch (error) {
    return [failure(name, error)];
  }
}

export function allPass(checks: readonly Check[]): boolean {
  return checks.every(({ result }) => result !== "fail");
}
