/** One line of `crew doctor`. Whatever is not a pass carries a remedy. */
export type Check =
  | { name: string; result: "pass"; detail: string }
  | { name: string; result: "warn" | "fail"; detail: string; remedy: string };
