import { setTimeout as sleep } from "node:timers/promises";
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

/** Its probe of Claude allows itself 24 s, and then 60 s for a second try. */
const TIMEOUT_MS = 100_000;
const FRESH_MS = 60_000;
/** For this long a figure stands in for a newer one that is slow or fails. */
const USABLE_MS = 15 * 60_000;
/** How long tickets wait for a newer figure when there is such a one. */
const PATIENCE_MS = 3000;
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
  const readings = new Map<string, { reading: Promise<Reading>; staleAt: number }>();
  const figures = new Map<string, { use: number; takenAt: number }>();
  const keyOf = ({ provider, source }: Account): string => `${provider} ${source}`;

  function read(account: Account): Promise<Reading> {
    const key = keyOf(account);
    const known = readings.get(key);
    if (known !== undefined && performance.now() < known.staleAt) return known.reading;
    const reading = measure(host, account).then((answer) => {
      const takenAt = performance.now();
      readings.set(key, { reading, staleAt: takenAt + FRESH_MS });
      if (answer.use !== undefined) figures.set(key, { use: answer.use, takenAt });
      return answer;
    });
    readings.set(key, { reading, staleAt: Number.POSITIVE_INFINITY });
    return reading;
  }

  async function useOf(account: Account): Promise<number | undefined> {
    const reading = read(account);
    const last = figures.get(keyOf(account));
    if (last === undefined || performance.now() - last.takenAt > USABLE_MS) return (await reading).use;
    return (await Promise.race([reading, sleep(PATIENCE_MS, last, { ref: false })])).use ?? last.use;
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
      return account && useOf(account);
    },
    check: () =>
      Promise.all(Object.entries(models).flatMap(([model, { usage }]) => (usage ? check(model, usage.codexbar) : []))),
  };
}
