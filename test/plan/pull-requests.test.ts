import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { readClosingMessage } from "../../src/adapters/agents/common/closing-message.ts";
import { splitDescription } from "../../src/domain/description.ts";
import { deliveryOf } from "../../src/domain/run.ts";
import { harmless } from "../../src/engine/markdown.ts";
import { parseRepositoryFile } from "../../src/git/settings/repository-file.ts";
import { findTemplate } from "../../src/git/settings/template.ts";
import { withSummary } from "../../src/plan/changes.ts";
import { plan } from "../../src/plan/plan.ts";
import { deliver } from "../../src/plan/transitions.ts";
import { areConventional, branchFrom, pullRequestTitle } from "../../src/text/names.ts";
import { actionsOf, NOW, policyWith, run, STEPS_TO, stepped, world } from "./world.ts";

const shown = (text: string) => harmless(text, 17_000).replace(/&#8203;|\u2060/g, "¦");

test.each([
  ["## A\n\n- [x] **b** `@c` a@b.io\n\n```\n@Test <a>\n```", undefined],
  ["See https://npmjs.com/@scope/x, <https://a.io> and #12. Fixed the total.", undefined],
  ["@ana (@acme/web) _@b_ \\@c &#64;d @<!-- -->e", "@¦ana (@¦acme/web) _@¦b_ \\@¦c &amp;#64;d @¦e"],
  ["Fixes #1, **closes**: a/b#2, resolved\nGH-3", "F¦ixes #1, **c¦loses**: a/b#2, r¦esolved\nGH-3"],
  ["fix https://github.com/a/b/issues/4 `fixes #5`", "f¦ix https://github.com/a/b/issues/4 `f¦ixes #5`"],
  ["Completes ENG-9; fixes [it](https://a.io)", "C¦ompletes ENG-9; f¦ixes [it](https://a.io)"],
  ["![a](https://a.io/p) <img src=x> List<T>", "[a](https://a.io/p) &lt;img src=x> List&lt;T>"],
  ["> [!NOTE]\n> a", undefined],
  ["a | b\n-|-\n`x | @y`", "a | b\n-|-\n`x | @¦y`"],
  ["<!-- hint -->\nText <!-- open", "Text &lt;!-- open"],
  ["<details>\n\n~~~~\nopen", "<details>\n\n~~~~\nopen\n~~~~\n\n</details>"],
])("an agent's Markdown: %j", (text, expected) => {
  expect(shown(text)).toBe(expected ?? text);
});

test("no Markdown mentions, closes, loads or swallows anything", () => {
  const marks = [
    "@",
    "@ana",
    "fixes",
    " #1",
    "!",
    "[",
    "](u)",
    "<",
    "img>",
    "<!--",
    "-->",
    "<div>",
    "<details>",
    "&#64;",
  ];
  const pieces = [...marks, "`", "```", "~~~", "\n", "\n\n", "    ", " ", "\\", "- ", "> ", "*", "ana", "&", "amp;"];
  const flat = (node) => [node, ...(node.children ?? []).flatMap(flat)];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 25, size: "max" }), (parts) => {
      const nodes = flat(fromMarkdown(`${harmless(parts.join(""), 1000)}\n\n## End`));
      expect(nodes.at(-2)).toMatchObject({ type: "heading" });
      for (const { type, value = "" } of nodes) {
        expect(type).not.toMatch(/^image/);
        if (type === "text" || type === "html") expect(value).not.toMatch(/(?<!\w)@ana|\bfixes #1/);
        if (type === "html") expect(value).not.toMatch(/<(img|div|!--)/);
      }
    }),
    { numRuns: 500 },
  );
});

test.each([
  ["Add GitHub login", [], "feat: add GitHub login (ENG-1)"],
  ["API crashes on empty carts.", ["Work"], "fix: API crashes on empty carts (ENG-1)"],
  ["Export", ["test: a", "feat(csv): b", "fix!: c"], "feat(csv)!: export (ENG-1)"],
  ["Docs(api): Explain paging", ["feat: a"], "docs(api): explain paging (ENG-1)"],
  ["word ".repeat(40), [], `feat: ${"word ".repeat(15).trim()}… (ENG-1)`],
])("a conventional title for %j", (title, subjects, expected) => {
  const ticket = { id: "1", identifier: "ENG-1", url: "", title };
  expect(pullRequestTitle(ticket, undefined, { conventional: true, subjects })).toBe(expected);
});

test("a habit is most of the recent commits, and more than one", () => {
  const histories = [["feat: a", "fix(b): c", "Start"], ["feat: a"], ["fix: a", "fix: b", "net: c", "Add d"]];
  expect(histories.map(areConventional)).toEqual([true, false, false]);
});

test("any title gives a branch of words and hyphens", () => {
  fc.assert(
    fc.property(fc.string({ unit: "binary", maxLength: 80, size: "max" }), (title) => {
      const branch = branchFrom(
        "{{user}}/{{ticket}}/{{title}}",
        { name: "eng-1", ticket: { title } } as never,
        "jo.-eng-1",
      );
      expect(branch).toMatch(/^jo\/eng-1\/(?!-)[\p{L}\p{M}\p{N}-]{1,40}$/u);
    }),
  );
});

test.each([
  ["branch: main", "pullRequest.branch: must hold {{ticket}}"],
  ['branch: "a b/{{ticket}}"', "a name that git accepts"],
  ["branch: {{ticket}}", "in quotes"],
  ['title: "{{name}}"', "unknown placeholder {{name}}"],
  ["lables: [a]", "pullRequest.lables: unknown key; did you mean labels?"],
  ["ready: true", "when-green"],
  ["reviewers: ana, bo", "must be a login"],
])("pullRequest in .crew.yaml refuses %s", async (line, message) => {
  await expect(parseRepositoryFile(`pullRequest:\n  ${line}\n`)).rejects.toThrow(message);
});

test.each([
  [
    { "docs/pull_request_template.md": "b", ".github/PULL_REQUEST_TEMPLATE.md": "a" },
    ".github/PULL_REQUEST_TEMPLATE.md",
    "a",
  ],
  [{ ".github/Pull_Request_Template.md": "" }, ".github/Pull_Request_Template.md", undefined],
  [{ "pull_request_template.md": "x".repeat(7000) }, "pull_request_template.md", undefined],
  [{ ".github/PULL_REQUEST_TEMPLATE/bug.md": "" }, ".github/PULL_REQUEST_TEMPLATE/", undefined],
  [{ ".github/pull_request_template.md": "\n" }, undefined, undefined],
])("the template among files %#", (files, path, text) => {
  expect(findTemplate(new Map(Object.entries(files)))).toEqual(path && { path, text });
});

test.each([
  ["Here:\n<pull-request>\nA\n</pull-request>\nDone.", "A", "Here:\n\nDone."],
  ["⏺ <pull-request>A</pull-request>\n<pull-request>\r\nB\r\n</pull-request>", "B", ""],
  ["Done.\n<pull-request>\nCut sho…", "Cut sho…", "Done."],
  ["Put it after\n`<pull-request>` and", undefined, "Put it after\n`<pull-request>` and"],
])("the description in %j", (words, description, rest) => {
  expect(splitDescription(words)).toEqual({ description, rest });
});

test("what a template or a reply asks does not stop the run", () => {
  const message = "<pull-request>\n- [x] Please confirm that it builds\n</pull-request>";
  expect(readClosingMessage(message).kind).toBe("finished");
  expect(readClosingMessage("REPLY 1: Which name would you like?").kind).toBe("finished");
});

test("an answer outlasts a later turn, and a comment that never arrived gets none", () => {
  const owed = (number: number, message: string) => ({ id: `c${number}`, url: "", number, message, from: "a" });
  const messages = ["delivered", "undelivered"].map((state) => ({ id: state, from: "crew", text: "", state, at: NOW }));
  const replies = [owed(1, "delivered"), owed(2, "delivered"), owed(3, "undelivered")];
  const before = run(1, { messages, replies, summary: "The change" });
  const after = ["", "Both done.\n**REPLY 1:** Renamed.\n\nTwice.", "Fixed the lint."].reduce(
    (each, words) => stepped(each, [withSummary(each, words)]),
    before,
  );
  expect(deliveryOf(after).replies?.map(({ answer }) => answer)).toEqual([
    "Renamed.\n\nTwice.",
    "Both done.",
    undefined,
  ]);
  expect(after.attempt.summary).toBe("The change");
});

const LONG_AGO = NOW - 3_600_000;
const failing = (busySince?: number) => ({
  ci: "red",
  failingChecks: [{ name: "t", summary: "", rerun: { group: "9", try: "1", busySince } }],
});
const asked = (askedAt?: number) => ({ reruns: [{ id: "9 t", failedTry: "1", askedAt }] });

test.each([
  ["green", { ci: "green" }, {}, NOW, ["mark-ready"]],
  ["green with a conflict", { ci: "green", conflicting: true }, {}, NOW, ["relay"]],
  ["unknown", { ci: "unknown" }, {}, LONG_AGO, []],
  ["with no checks yet", { ci: "none" }, {}, NOW, []],
  ["with no checks for good", { ci: "none" }, {}, LONG_AGO, ["mark-ready"]],
  ["with neither checks nor gates", { ci: "none" }, { outcome: "no gates" }, LONG_AGO, []],
  ["red", failing(), {}, NOW, ["rerun"]],
  ["red, after a crash before the forge was asked", failing(), asked(), NOW, ["rerun"]],
  ["red, with its second try yet to show", failing(), asked(NOW), NOW, []],
  ["red, with a second try that never showed", failing(), asked(LONG_AGO), NOW, ["relay"]],
  ["red in a workflow that never ends", failing(LONG_AGO), {}, NOW, ["relay"]],
])("a draft that is %s", (_, seen, { outcome = "passed", ...fields }: Record<string, unknown>, since, expected) => {
  const pullRequest = { repository: { host: "h", owner: "o", name: "n" }, number: 1, url: "u" };
  const rounds = [{ number: 1, commits: { "acme/shop": "a" }, at: NOW, verdicts: [], outcome }];
  const record = { head: "a", pushed: "a", pullRequest, rounds, ci: seen.ci, launch: undefined, ...fields };
  const inReview = run(1, ...STEPS_TO["in-review"], deliver("a", "u"), record);
  const open = { state: "open", head: "a", draft: true, failingChecks: [], comments: [], unheard: [], ...seen };
  const now = world(undefined, [[{ ...inReview, state: { ...inReview.state, since } }]], {
    pullRequests: new Map([["u", open]]),
  });
  const actions = actionsOf(plan(now, policyWith({ pullRequest: { ready: "when-green" } })));
  expect(actions.map(({ type }) => type).filter((type) => !/label|notify/.test(type))).toEqual(expected);
});
