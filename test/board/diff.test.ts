import { chmodSync, renameSync, rmSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { highlight, highlightMasked } from "../../src/ui/web/page/pages/run/highlight.ts";
import { parseDiff } from "../../src/ui/web/page/pages/run/parse-diff.ts";
import { writeFile } from "../support/machine.ts";
import { createRepository } from "../support/repository.ts";
import { useMachine } from "../support/use-machine.ts";

test("git's own diff is read with its odd names, renames, modes and look-alike lines", async () => {
  const machine = useMachine();
  const files = { "a b/c.sql": "one\n-- two\nthree\n", "old.txt": "kept\n".repeat(9), gone: "x\n", run: "y\n" };
  const { clone } = await createRepository(machine, "acme/shop", files);
  writeFile(`${clone}/a b/c.sql`, "one\n++ b/two\nthree\ndiff --git a/x b/x\nif (admin\u202e)");
  writeFile(`${clone}/grüße "x".bin`, new Uint8Array([0, 1]));
  renameSync(`${clone}/old.txt`, `${clone}/a new name.txt`);
  rmSync(`${clone}/gone`);
  chmodSync(`${clone}/run`, 0o755);
  await machine.git(clone, "add", "-A");

  const parsed = parseDiff(await machine.git(clone, "diff", "--cached", "-M"));

  expect(parsed.map(({ path, notes, added, removed }) => [path, notes.join(), added, removed])).toEqual([
    ["a b/c.sql", "", 3, 1],
    ["a new name.txt", "rename of old.txt", 0, 0],
    ["gone", "deleted", 0, 1],
    ['grüße "x".bin', "new,binary", 0, 0],
    ["run", "mode 100755", 0, 0],
  ]);
  expect(parsed[0].lines.slice(2, 7)).toEqual([
    { kind: "removed", before: 2, text: "-- two" },
    { kind: "added", after: 2, text: "++ b/two" },
    { kind: "same", before: 3, after: 3, text: "three" },
    { kind: "added", after: 4, text: "diff --git a/x b/x" },
    { kind: "added", after: 5, text: "if (admin⟨U+202E⟩)" },
  ]);
});

test("a change of line ends, a link or a submodule is told from an ordinary edit", () => {
  const file = (mode: string, lines: string) => `diff --git a/x b/x\nindex 1..2 ${mode}\n@@ -1 +1 @@\n${lines}`;
  const diff = [
    file("100644", "-a\n+a\r\n"),
    file("100644", "-a\r\n+b\r\n"),
    file("120000", "-a\n+b\n"),
    file("160000", "-a\n+b\n"),
  ];
  expect(parseDiff(diff.join("")).map(({ notes, lines }) => [notes.join(), lines.at(-1).text])).toEqual([
    ["", "a⟨U+000D⟩"],
    ["CRLF", "b"],
    ["link", "b"],
    ["submodule", "b"],
  ]);
});

test("no line is lost where a mask has made a hunk's counts wrong", () => {
  const diff = "diff --git a/x b/x\n@@ -1,0 +1,9 @@\n+⟦masked: key⟧\n@@ -20 +30 @@ f\n-⟦masked: key⟧\n+a\n+b\n c\n";
  expect(parseDiff(diff)[0].lines.map(({ after, text }) => [after, text])).toEqual([
    [undefined, "@@ -1,0 +1,9 @@"],
    [1, "⟦masked: key⟧"],
    [undefined, "@@ -20 +30 @@ f"],
    [undefined, "⟦masked: key⟧"],
    [30, "a"],
    [31, "b"],
    [32, "c"],
  ]);
});

test("a diff that is cut anywhere still shows every whole line before the cut", () => {
  const diff = "diff --git a/x b/x\n@@ -1,2 +1,2 @@\n a\n-b\n\\ No newline at end of file\n+c\n@@ -9 +9 @@\n-d\n+e\n";
  for (let end = diff.indexOf(" a\n"); end <= diff.length; end++) {
    const whole = diff.slice(0, end).match(/(?<=^[-+ ]).(?=\n)/gm) ?? [];
    const shown = parseDiff(diff.slice(0, end))[0].lines.filter(({ kind }) => kind !== "note");
    expect(shown.map(({ text }) => text).slice(0, whole.length)).toEqual(whole);
  }
});

test("highlighting names the parts of a line, and never loses a character", () => {
  const kinds = highlight('return pay("//", 5); // now', "src/a.ts").flatMap(({ kind }) => kind ?? []);
  expect(kinds).toEqual(["hljs-keyword", "hljs-title function_", "hljs-string", "hljs-number", "hljs-comment"]);
  const pieces = [..."\"'`\\/*#- (1a<>&${}\t=:", "if", "&amp;", "&lt;", "</span>", '<span class="masked">', "⟨U+202E⟩"];
  const endings = "ts tsx py sql txt html md yaml sh rb php css json go rs c constructor __proto__".split(" ");
  fc.assert(
    fc.property(fc.string({ unit: fc.constantFrom(...pieces) }), fc.constantFrom(...endings), (text, ending) => {
      const tokens = highlight(text, `a.${ending}`);
      expect(tokens.map((token) => token.text).join("")).toBe(text);
      expect(tokens.map((token) => token.kind)).not.toContain("masked");
    }),
    { numRuns: 2000 },
  );
});

test("only crew's own marks are shown as masked, even inside a string", () => {
  const tokens = highlightMasked('f("⟦masked 2: key⟧", "⟦masked: key⟧")', "a.ts", ["⟦masked 2: key⟧"]);
  expect(tokens.filter(({ kind }) => kind === "masked")).toEqual([{ kind: "masked", text: "⟦masked 2: key⟧" }]);
});
