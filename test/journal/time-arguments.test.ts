import fc from "fast-check";
import { expect, test } from "vitest";
import { parseTime } from "../../src/text/time.ts";

test.each([
  ["30m", -1_800_000],
  [" 12H ", -43_200_000],
  ["7d", -604_800_000],
  ["1h30m", -5_400_000],
  ["1970-01-01t02:00:00+01:00", 3_600_000],
  ["2026-03-01", new Date(2026, 2, 1).getTime()],
])("reads %s", (text, time) => expect(parseTime(text, 0)).toBe(time));

test.each(["", "30", "1M", "-5m", "yesterday", "2026-02-30T00:00:00Z", "2026-13-01", "99999999999999d"])(
  "refuses %j",
  (text) => expect(() => parseTime(text)).toThrow("is not a time"),
);

test("reads back any time that the journal prints", () => {
  const dates = fc.date({ min: new Date(0), max: new Date("9999-01-01"), noInvalidDate: true });
  fc.assert(fc.property(dates, (date) => void expect(parseTime(date.toISOString())).toBe(date.getTime())));
});
