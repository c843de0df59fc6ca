import fc from "fast-check";
import { expect, test } from "vitest";
import { withCrewPart } from "../../src/adapters/forges/github/body.ts";

const pieces = ["<!-- groundcrew:start -->", "<!-- groundcrew:end -->", "\n", "\r\n", "```", "$&", "🙂", "word"];
const text = fc.array(fc.constantFrom(...pieces, "x".repeat(30_000))).map((parts) => parts.join(""));

test("crew's part replaces itself, fits, and leaves others' text alone", () => {
  const theirs = fc.constantFrom("", "A note\r\n", pieces[0], pieces[1], "y".repeat(65_000), "y".repeat(65_536));
  fc.assert(
    fc.property(theirs, text, text, (others, first, second) => {
      const body = withCrewPart(withCrewPart(others, first), second);
      expect(body === withCrewPart(others, second) && body.endsWith(others)).toBe(true);
      expect(body.length).toBeLessThanOrEqual(65_536);
    }),
  );
});

test("a cut closes the code block that it falls in", () => {
  expect(withCrewPart("", `\`\`\`\`\n${"line\n".repeat(20_000)}\`\`\`\``).slice(-100)).toContain(
    "\n````\n\n(Cut short",
  );
});
