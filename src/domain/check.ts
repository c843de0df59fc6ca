import { CrewError } from "./errors.ts";

/** One line of `crew doctor`. Whatever is not a pass carries a remedy. */
export type Check =
  | { name: string; result: "pass"; detail: string }
  | { name: string; result: "warn" | "fail"; detail: string; remedy: string };

/** Throws the first failure, with its remedy. */
export function requirePass(checks: readonly Check[]): void {
  for (const check of checks) if (check.result === "fail") throw new CrewError(check.detail, { remedy: check.remedy });
}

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
