import fc from "fast-check";
import { expect, test } from "vitest";
import { costOf, tokensUsed, withReading } from "../../src/domain/usage.ts";
import { closingQuestion } from "../../src/plan/last-words.ts";

test.each([
  ["work\nQUESTION: which currency?\n\n", "which currency?"],
  ["**QUESTION:** which?\n1. EUR\n2. USD", "which?\n1. EUR\n2. USD"],
  [`QUESTION: which?\n${"carried on\n".repeat(20)}`, undefined],
  ['end with a line that starts with "QUESTION:" and says what you need', undefined],
  ["Done.\nQUESTION: none", undefined],
])("the closing question of %j", (output, question) => {
  expect(closingQuestion(output)).toBe(question);
});

const row = (input: number, more = {}) => {
  return { role: "developer", model: "m", day: "2027-01-01", input, output: 0, cacheRead: 0, cacheWrite: 0, ...more };
};

test("a reading replaces the rows of its own tally, a released record's included, and adds to any other", () => {
  expect(tokensUsed(withReading([row(100)], [row(150)]))).toBe(150);
  expect(tokensUsed(withReading([row(100)], [row(150, { source: "new" })]))).toBe(250);
  expect(tokensUsed(withReading([row(100)], [row(150, { role: "lead" })]))).toBe(250);
});

test("no reading lowers tokens or cost, and reading twice changes nothing", () => {
  const rows = fc.uniqueArray(
    fc.record({
      model: fc.constantFrom("a", "b"),
      input: fc.nat(99),
      costUsd: fc.option(fc.nat(9), { nil: undefined }),
    }),
    { selector: ({ model }) => model },
  );
  fc.assert(
    fc.property(fc.array(fc.tuple(fc.constantFrom(undefined, "one"), rows)), (readings) => {
      let known = [];
      for (const [source, each] of readings) {
        const reading = each.map((fields) => row(0, { ...fields, source }));
        const next = withReading(known, reading);
        expect(tokensUsed(next)).toBeGreaterThanOrEqual(tokensUsed(known));
        expect(costOf(next) ?? 0).toBeGreaterThanOrEqual(costOf(known) ?? 0);
        expect(withReading(next, reading)).toEqual(next);
        known = next;
      }
    }),
  );
});
