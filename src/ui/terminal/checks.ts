import type { Check } from "../../domain/check.ts";
import { inert } from "../../os/text.ts";
import { styled } from "./style.ts";

const MARKS = { pass: ["green", "ok  "], warn: ["yellow", "warn"], fail: ["red", "FAIL"] } as const;

export function renderChecks(checks: readonly Check[]): string {
  const indented = (text: string): string => inert(text).replaceAll("\n", "\n      ");
  return checks
    .map((check) => {
      const [style, mark] = MARKS[check.result];
      const remedy = check.result === "pass" ? "" : `\n${check.remedy}`;
      return `${styled(style, mark)}  ${indented(`${check.name}: ${check.detail}${remedy}`)}`;
    })
    .join("\n");
}
