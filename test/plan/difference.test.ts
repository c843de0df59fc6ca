import fc from "fast-check";
import { expect, test } from "vitest";
import { differenceOf } from "../../src/plan/rounds/difference.ts";

test.each([
  [
    "node:test",
    "not ok 2 - old\n  duration_ms: 1.2\n# pass 1\n# fail 1",
    "ok 2 - new\nnot ok 3 - old\n# pass 2\n# fail 1",
  ],
  [
    "jest",
    "✕ old (3 ms)\nTests: 1 failed, 4 passed, 5 total",
    "✓ an error is new\n✕ old (12 ms)\nTests: 1 failed, 5 passed, 6 total",
  ],
  ["tsc", "a.ts(3,1): error TS2304: Cannot find name 'x'.", "a.ts(9,1): error TS2304: Cannot find name 'x'."],
  [
    "go",
    "--- FAIL: TestOld (0.00s)\n  a_test.go:9: no\nFAIL\tx\t0.01s",
    "--- FAIL: TestOld (0.02s)\n  a_test.go:12: no\nFAIL\tx\t0.3s",
  ],
  ["pytest", "a.py .F [100%]\n== 1 failed, 1 passed in 0.1s ===", "a.py .F [ 50%]\n=== 1 failed, 2 passed in 0.25s =="],
  [
    "npm",
    "npm error log: /h/2026-01-02T10_11_12_130Z-debug.log",
    "npm error log: /h/2026-01-02T10_14_52_991Z-debug.log",
  ],
])("the same failure from %s has no difference", (_, onBase, here) => {
  expect(differenceOf(here, onBase)).toEqual({ onlyHere: [], onlyOnBase: [] });
});

test.each([
  [
    "another failure",
    "FAIL a\n1 failed",
    "compiling\nFAIL a\nFAIL b\n2 failed",
    ["FAIL b", "2 failed", "compiling"],
    ["1 failed"],
  ],
  ["one failure for another", "FAIL case 1", "FAIL case 2", ["FAIL case 2"], ["FAIL case 1"]],
  ["the same error in a second place", "a.c:7: error: x", "a.c:3: error: x\na.c:7: error: x", ["a.c:3: error: x"], []],
  ["a file that a formatter lists", "a.go", "a.go\nb.go", ["b.go"], []],
])("%s is a difference", (_, onBase, here, onlyHere, onlyOnBase) => {
  expect(differenceOf(here, onBase)).toEqual({ onlyHere, onlyOnBase });
});

test("order makes no difference, and no amount of other output hides a new failure", () => {
  const lines = fc.array(fc.string(), { maxLength: 60, size: "max" });
  fc.assert(
    fc.property(lines, lines, (old, noise) => {
      expect(differenceOf(old.toReversed().join("\n"), old.join("\n")).onlyHere).toEqual([]);
      expect(differenceOf([...noise, "FAIL new", ...old].join("\n"), old.join("\n")).onlyHere).toContain("FAIL new");
    }),
  );
});
