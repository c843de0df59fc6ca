import * as z from "zod";
import type { QuotaMeter } from "../../domain/agent.ts";
import type { Check } from "../../domain/check.ts";
import type { ModelDefinition } from "../../domain/config.ts";
import { explain } from "../../domain/errors.ts";
import type { ExecResult, Host } from "../../domain/host.ts";
import { describeFailure } from "../../os/exec.ts";
import { unlessThrown } from "../../os/files.ts";
import { isOnPath } from "../../os/on-path.ts";
import { oneLine } from "../../os/text.ts";

const TIMEOUT_MS = 20_000;
const FRESH_MS = 60_000;
const MAX_SESSION_MINUTES = 24 * 60;

type Account = NonNullable<ModelDefinition["usage"]>["codexbar"];
type Reading = { use: number } | { use?: undefined; problem: string; remedy: string };

const quotaWindow = z
  .object({
    usedPercent: z.number(),
    windowMinutes: z.number().nullish(),
    isSyntheticPlaceholder: z.boolean().nullish(),
  })
  .nullish();
/** Keeps only these fields, and so drops the account's email address. */
const report = z.object({
  provider: z.string(),
  usage: z.object({ primary: quotaWindow, secondary: quotaWindow, tertiary: quotaWindow }).nullish(),
  error: z.object({ message: z.string() }).nullish(),
});

/** `primary` can be the weekly window, so the length decides. Where none is given, `primary` is all there is. */
function sessionWindow({ usage }: z.output<typeof report>): z.output<typeof quotaWindow> {
  return [usage?.primary, usage?.secondary, usage?.tertiary].find((window, index) => {
    if (!window || window.isSyntheticPlaceholder) return false;
    return window.windowMinutes ? window.windowMinutes <= MAX_SESSION_MINUTES : index === 0;
  });
}

/** A non-zero exit still prints the reports, good ones included. */
function interpret(result: ExecResult, provider: string): number | string {
  const all = unlessThrown(() => z.array(report).parse([JSON.parse(result.stdout)].flat())) ?? [];
  const reports = all.filter((each) => [provider, "cli"].includes(each.provider));
  const window = reports.map(sessionWindow).find(Boolean);
  if (window) return Math.min(100, Math.max(0, window.usedPercent));
  if (reports.length > 0) return reports.find(({ error }) => error)?.error?.message ?? "it reports no session limit";
  return result.exitCode === 0 ? "it gave no report that crew can read" : describeFailure({ ...result, stdout: "" });
}

async function measure(host: Host, { provider, source }: Account): Promise<Reading> {
  if (!(await isOnPath(host, "codexbar"))) {
    return { problem: "codexbar is not on PATH", remedy: "Install codexbar to hold tickets while a quota is low." };
  }
  const argv = ["codexbar", "usage", "--provider", provider, "--source", source, "--format", "json"];
  const answer = await host
    .exec({ argv }, { timeoutMs: TIMEOUT_MS })
    .then((result) => interpret(result, provider.toLowerCase()), explain);
  if (typeof answer === "number") return { use: answer };
  const problem = `codexbar: ${oneLine(answer).replace(/[\w.+-]{1,64}@[\w.-]+/g, "<account>")}`;
  return { problem, remedy: `Run \`${argv.join(" ")}\` to see why.` };
}

export function codexbarMeter(host: Host, models: Record<string, ModelDefinition>): QuotaMeter {
  const readings = new Map<string, { reading: Promise<Reading>; takenAt: number }>();

  function read(account: Account): Promise<Reading> {
    const key = `${account.provider} ${account.source}`;
    const known = readings.get(key);
    if (known !== undefined && performance.now() - known.takenAt < FRESH_MS) return known.reading;
    const reading = measure(host, account);
    readings.set(key, { reading, takenAt: performance.now() });
    return reading;
  }

  async function check(model: string, account: Account): Promise<Check> {
    const name = `quota ${model}`;
    const reading = await read(account);
    return reading.use === undefined
      ? { name, result: "warn", detail: `Quota gating is off: ${reading.problem}`, remedy: reading.remedy }
      : { name, result: "pass", detail: `${Math.round(reading.use)}% of the session is used` };
  }

  return {
    async sessionUse(model): Promise<number | undefined> {
      const account = models[model]?.usage?.codexbar;
      return account && (await read(account)).use;
    },
    check: () =>
      Promise.all(Object.entries(models).flatMap(([model, { usage }]) => (usage ? check(model, usage.codexbar) : []))),
  };
}
