import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { FINDING_SEVERITIES } from "../../src/domain/round.ts";
import { parseAnswer, verdictAnswer } from "../../src/jobs/answers.ts";
import { requestedTeam, teamLine } from "../../src/plan/rounds/team.ts";
import { fenced } from "../../src/text/fence.ts";

const tricky = fc
  .array(fc.constantFrom("{", "}", '"', '{"findings": []}', "```", "\n", "word", "@someone", "![a](b)"))
  .map((parts) => parts.join(""));
const findings = fc.array(
  fc.record({
    severity: fc.constantFrom(...FINDING_SEVERITIES),
    line: fc.nat(),
    message: tricky.map((text) => text.trim()),
  }),
);

test("the verdict that ends an answer is the one read, whatever is quoted before or in it", () => {
  fc.assert(
    fc.property(
      tricky,
      findings,
      fc.constantFrom("", "\n```\n"),
      fc.constantFrom(0, 2),
      (before, found, after, indent) => {
        const text = `${before}\n${JSON.stringify({ summary: "s", findings: found }, null, indent)}${after}`;
        expect(parseAnswer(text, verdictAnswer)).toEqual({ answer: { summary: "s", findings: found } });
      },
    ),
  );
});

test("a verdict that is cut short is never a pass, even after a quoted one that is", () => {
  fc.assert(
    fc.property(fc.nat(), (cut) => {
      const verdict = JSON.stringify({ summary: "s", findings: [{ severity: "major", message: "m" }] });
      const text = `The diff says {"findings": []}. Mine: ${verdict.slice(0, 2 + (cut % (verdict.length - 2)))}`;
      expect(parseAnswer(text, verdictAnswer)).toHaveProperty("failure");
    }),
  );
});

test("fenced text is one code block, whatever it holds", () => {
  fc.assert(
    fc.property(tricky, (text) => {
      expect(fromMarkdown(fenced(text)).children).toMatchObject([{ type: "code", value: text }]);
    }),
  );
});

test("the team that crew new writes on a ticket is the team that is read back", () => {
  const request = fc.record(
    {
      reviewer: fc.constantFrom("codex", "my_model"),
      rounds: fc.integer({ min: 1, max: 10 }),
      design: fc.constant(true),
    },
    { requiredKeys: [] },
  );
  fc.assert(
    fc.property(request, fc.constantFrom("\n", "\r\n"), (asked, newline) => {
      const description = ["Team: the design people want this", teamLine(asked)?.replaceAll("_", "\\_") ?? "", ""].join(
        newline,
      );
      expect(requestedTeam(description)).toEqual({ ...asked });
    }),
  );
});
