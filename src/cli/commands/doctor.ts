import { allChecks } from "../../wiring/checks.ts";
import type { Handler } from "../command.ts";
import { print, printJson } from "../output.ts";
import { renderChecks } from "../render/checks.ts";

export const doctor: Handler<{ json?: boolean }> = async (_, { json }) => {
  const checks = await allChecks();
  const ok = checks.every(({ result }) => result !== "fail");
  if (json) printJson({ ok, checks });
  else print(renderChecks(checks));
  return ok ? 0 : 1;
};
