import { expect, onTestFinished, test, vi } from "vitest";
import { codexbarMeter } from "../../src/adapters/usage/codexbar.ts";
import { installCodexbar } from "../support/stand-ins/codexbar.ts";
import { useMachine } from "../support/use-machine.ts";

const plain = { cmd: "agent", color: "#000000" };
const claude = { ...plain, usage: { codexbar: { provider: "claude", source: "cli" } } };
const models = { claude, opus: claude, plain };
const session = { usedPercent: 42, windowMinutes: 300 };
const weekly = { usedPercent: 90, windowMinutes: 10080 };
const report = (usage: object) => ({ provider: "claude", source: "web", usage });

function setUp() {
  const machine = useMachine();
  return { codexbar: installCodexbar(machine), meter: codexbarMeter(machine.host(), models) };
}

test.each([
  ["the session window", [report({ primary: session, secondary: weekly, tertiary: null })], 42],
  ["a weekly primary", [report({ primary: weekly })], undefined],
  ["no primary", [report({ primary: null, secondary: weekly })], undefined],
  ["a placeholder", [report({ primary: { ...session, isSyntheticPlaceholder: true } })], undefined],
  ["a window of no stated length, over 100", [report({ primary: { usedPercent: 130 } })], 100],
  ["another provider first", [{ ...report({ primary: { usedPercent: 1 } }), provider: "codex" }], undefined],
  ["a failed account first", [{ provider: "claude", error: { message: "No" } }, report({ primary: session })], 42],
  ["no JSON", "crashed", undefined],
])("reads %s, whatever the exit code", async (_name, reports, use) => {
  const { codexbar, meter } = setUp();
  codexbar.answer("claude", reports, 3);
  expect(await meter.sessionUse("claude")).toBe(use);
});

test("models on one account share a reading for a minute", async () => {
  const { codexbar, meter } = setUp();
  codexbar.setSessionUse("claude", 10);
  expect(await Promise.all(["claude", "opus", "plain"].map(meter.sessionUse))).toEqual([10, 10, undefined]);
  codexbar.setSessionUse("claude", 20);
  expect(await meter.check()).toMatchObject([{ result: "pass" }, { result: "pass" }]);
  expect(codexbar.calls()).toEqual(["usage --provider claude --source cli --format json"]);
  const later = vi.spyOn(performance, "now").mockReturnValue(performance.now() + 61_000);
  onTestFinished(() => later.mockRestore());
  expect(await meter.sessionUse("claude")).toBe(20);
});

test("a first reading gets the 84 s that codexbar allows itself, and is not asked for twice", async () => {
  const { codexbar, meter } = setUp();
  codexbar.setSessionUse("claude", 95);
  const finish = codexbar.beSlow();
  vi.useFakeTimers({ toFake: ["setTimeout", "clearTimeout", "performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const first = meter.sessionUse("claude");
  while (codexbar.calls().length === 0) await new Promise(setImmediate);
  vi.advanceTimersByTime(90_000);
  const second = meter.sessionUse("opus");
  finish();
  expect([await first, await second, await meter.sessionUse("claude")]).toEqual([95, 95, 95]);
  expect(codexbar.calls()).toHaveLength(1);
});

test("the last figure stands in for a slow or failed reading, for a quarter of an hour", async () => {
  const { codexbar, meter } = setUp();
  codexbar.setSessionUse("claude", 95);
  await meter.sessionUse("claude");
  const start = performance.now();
  const clock = vi.spyOn(performance, "now").mockReturnValue(start + 61_000);
  onTestFinished(() => clock.mockRestore());
  const finish = codexbar.beSlow();
  codexbar.answer("claude", [{ provider: "claude", error: { code: 4, message: "Timed out" } }], 4);
  expect(await meter.sessionUse("claude")).toBe(95);
  finish();
  expect(await meter.sessionUse("claude")).toBe(95);
  clock.mockReturnValue(start + 16 * 60_000);
  expect(await meter.sessionUse("claude")).toBeUndefined();
});

test("a failure is a warning that never names the account", async () => {
  const { codexbar, meter } = setUp();
  codexbar.answer("claude", [{ provider: "claude", error: { message: "Token of a@example.com expired" } }], 3);
  expect((await meter.check())[0]).toMatchObject({
    result: "warn",
    detail: "Quota gating is off: codexbar: Token of <account> expired",
  });
});

test("without codexbar nothing is started, and gating is off", async () => {
  const host = { ...useMachine().host(), env: {} };
  const exec = vi.spyOn(host, "exec");
  const meter = codexbarMeter(host, models);
  expect(await meter.sessionUse("claude")).toBeUndefined();
  expect((await meter.check())[0]).toMatchObject({ result: "warn", detail: expect.stringContaining("not on PATH") });
  expect(exec).not.toHaveBeenCalled();
});
