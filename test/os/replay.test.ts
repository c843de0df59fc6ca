import fc from "fast-check";
import { expect, test } from "vitest";
import { replay } from "../../src/os/replay.ts";

test.each([
  ["colours and titles", "\x1b]0;title\x07\x1b[1;31mred\x1b[0m\r\n", "red"],
  ["a progress bar", "10%\r50%\r100%\r\ndone", "100%\ndone"],
  ["a shorter line over a longer", "loading\r\x1b[Kok", "ok"],
  ["a redrawn frame", "kept\r\none\r\ntwo\r\n\x1b[2K\x1b[1A\x1b[2K\x1b[1A\x1b[2K\x1b[Gthree", "kept\nthree"],
  ["moves in place of spaces", "a\x1b[1Cb\x1b[6Gc", "a b  c"],
  ["a cleared screen", "before\r\n\x1b[H\x1b[2J\x1b[3Jafter", "before\nafter"],
  ["lines scrolled above a prompt", "\x1b[3;1H> ask\x1b[1;2ra\r\nb\r\nc\r\nd\x1b[r", "a\nb\nc\nd\n> ask"],
  ["a sequence that never ends", "\x1b]0;cut\r\nnext", "next"],
])("%s", (_, recording, text) => {
  expect(replay(recording)).toBe(text);
});

test("plain lines come back whole, however many and however long", () => {
  const line = fc.tuple(fc.stringMatching(/^[!-~é]{1,8}$/), fc.nat(400)).map(([word, times]) => word.repeat(times + 1));
  fc.assert(
    fc.property(fc.array(line, { maxLength: 200, size: "max" }), fc.constantFrom("\n", "\r\n"), (lines, end) => {
      expect(replay(lines.join(end))).toBe(lines.join("\n"));
    }),
    { numRuns: 30 },
  );
});

test("any recording gives text that a terminal cannot act on", () => {
  const command = fc
    .tuple(fc.array(fc.nat(100_000), { maxLength: 2 }), fc.constantFrom(..."ABCDEFGHJKSTdrsu"))
    .map(([numbers, final]) => `\x1b[${numbers.join(";")}${final}`);
  const piece = fc.oneof(command, fc.string({ unit: "binary-ascii" }), fc.constantFrom("\x1bM", "\x1b7", "\x1b8"));
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 100, size: "max" }), (pieces) => {
      expect(replay(pieces.join(""))).not.toMatch(/(?![\n\t])\p{Cc}/u);
    }),
  );
});

test("cursor moves cannot blow a recording up", () => {
  const recording = "\x1b[999Cx\n".repeat(50_000);
  expect(replay(recording).length).toBeLessThan(2 * recording.length + 1_000_000);
});
