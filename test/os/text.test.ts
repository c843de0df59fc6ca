import fc from "fast-check";
import { expect, test } from "vitest";
import { decodeText, inert, lastLines, oneLine } from "../../src/os/text.ts";

const unit = fc.constantFrom(..."\x1b\x9b\x07\0\r\n\t\u202e[]201;~m aé");

test("inert text has no control character but newline and tab, and stays as it is", () => {
  fc.assert(
    fc.property(fc.string({ unit }), (text) => {
      expect(inert(text).replace(/[\n\t]/g, "")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(inert(inert(text))).toBe(inert(text));
      expect(oneLine(text)).not.toMatch(/^ | $| {2}|[\n\t]/);
    }),
  );
});

test("ordinary text is untouched", () => {
  fc.assert(fc.property(fc.string(), (text) => void expect(inert(`${text}\n\t👩‍💻`)).toBe(`${text}\n\t👩‍💻`)));
  expect(inert("\x1b[31mred\x1b[0m")).toBe("red");
});

test("a byte-order mark and trailing blank lines are dropped", () => {
  expect(decodeText(Buffer.from("\ufeffé"))).toBe("é");
  expect(lastLines("a\nb\nc\n\n", 2)).toBe("b\nc");
});
