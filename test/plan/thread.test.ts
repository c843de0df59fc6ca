import fc from "fast-check";
import { fromMarkdown } from "mdast-util-from-markdown";
import { expect, test } from "vitest";
import { readClosingMessage } from "../../src/adapters/agents/common/closing-message.ts";
import { linksIn } from "../../src/adapters/trackers/common/attachments.ts";
import { readFields } from "../../src/adapters/trackers/markdown/fields.ts";
import { withAnswer } from "../../src/plan/answers.ts";
import { heedEdits, owesEdit, wordingOf } from "../../src/plan/edits.ts";
import { repositoryInReplies, withChosenAgent } from "../../src/plan/releases.ts";
import { commandIn } from "../../src/plan/ticket-commands.ts";
import { askedBy } from "../../src/plan/ticket-lines.ts";
import { check } from "../../src/plan/transitions.ts";
import { MAX_CONTEXT, renderContext } from "../../src/text/context.ts";
import { renderBrief } from "../../src/text/prompt.ts";
import { asProse } from "../../src/text/ticket-prose.ts";
import { run, ticket } from "./world.ts";
import "../support/seed.ts";

test.each([
  ...[
    "Base: release/1.2",
    "text\r\n- **Base:** `release/1.2`.\r\n",
    "BASE BRANCH : origin/release/1.2 (the hotfix line)",
    "| Target branch: [release/1.2](<https://github.com/acme/shop/tree/release/1.2>) |",
    "> base: refs/heads/release/1.2 because of the freeze",
    "Base: release/1.2\nBase: release/1.2",
  ].map((text) => [text, "release/1.2"]),
  ["Base: my\\_Branch", "my_Branch"],
  ["Base: develop - not main", "develop"],
  ...[
    "Base: the old prices",
    "Database: pg",
    "```\nbase: x\n```",
    "    base: x",
    "Base:",
    "Base: n/a",
    "Base: https://a.test",
  ].map((text) => [text, undefined]),
])("%j has the base %s", (description, wantedBase) => {
  expect(askedBy(ticket(1, { description }))).toEqual({ wantedBase, wantsAnswer: undefined });
});

test("a base that is unclear holds the ticket; a reply, front matter or a parent can give one", () => {
  const description = "Base: a\nBase: b";
  expect(askedBy(ticket(1, { description })).problem).toContain("more than one base: a and b");
  for (const name of ["--upload-pack=x", "a..b", "a:b"])
    expect(askedBy(ticket(1, { description: `Base: ${name}` })).problem).toContain("no name that git accepts");
  expect(askedBy(ticket(1, { description, replies: ["Base: c", "Base: d", "ok"] }))).toEqual({ wantedBase: "d" });
  const { header } = readFields("---\nBase: v2\ndeliver: Answer\n---\n");
  expect(askedBy(ticket(1, { header }))).toEqual({ wantedBase: "v2", wantsAnswer: true });
  expect(askedBy(ticket(1, { ancestors: [{ header, description: "" }] }))).toEqual({ wantedBase: "v2" });
  expect(askedBy(ticket(1, { header, replies: ["Deliver: a change"] })).wantsAnswer).toBeUndefined();
  expect(askedBy(ticket(1, { description: "Deliver: by Friday" })).wantsAnswer).toBeUndefined();
});

test.each([
  ...["shop", "`Shop`.", "acme/shop", "It's shop, thanks", "use shop", "https://github.com/acme/shop"].map((reply) => [
    [reply],
    "acme/shop",
  ]),
  [["web", "Sorry. Repository: shop, not the other one", "thanks"], "acme/shop"],
  ...[
    "not shop",
    "Is it acme/shop?",
    "shop or web",
    "billing",
    "I was at the shop today and saw that the till there is slow",
  ].map((reply) => [[reply], undefined]),
])("the replies %j name %s", (replies, repository) => {
  expect(repositoryInReplies(ticket(1, { replies }), ["acme/shop", "acme/web"])).toBe(repository);
});

test("a reply chooses between two agents' labels", () => {
  const labels = ["bug", "agent-claude", "agent-codex"];
  expect(withChosenAgent(ticket(1, { labels, replies: ["Use Codex."] })).labels).toEqual(["bug", "agent-codex"]);
  expect(withChosenAgent(ticket(1, { labels, replies: ["claude or codex"] })).labels).toEqual(labels);
});

test.each([
  ...["approve", "Approved!", "approve, looks good 👍", "please approve it"].map((text) => [text, "approve", ""]),
  ["approve --anyway", "overrule", ""],
  ["reject: wrong name\nand more", "reject", "wrong name\nand more"],
  ["reject", "reject", ""],
  ["Pause please.", "pause", ""],
  ["resume, and use Postgres", "resume", "and use Postgres"],
  ["retry", "resume", ""],
  ...["approve, but rename it first", "approve?", "pause the animation", "resumes are parsed", "do not approve"].map(
    (text) => [text, undefined, undefined],
  ),
])("@crew %j is the command %s", (text, action, words) => {
  expect(commandIn({ text, mayCommand: true })).toEqual(action && { action, text: words });
  expect(commandIn({ text, mayCommand: false })).toBeUndefined();
});

test("only a change of words is an edit", () => {
  const wording = (description: string, title = "T") => wordingOf(ticket(1, { title, description }));
  const before = "- [ ] a_b [x](https://a.test)\n![](https://uploads.linear.app/1?signature=a)";
  const resaved = "* [x] a\\_b [x](<https://a.test>) \r\n\r\n![](https://uploads.linear.app/1?signature=b)\r\n";
  expect(wording(resaved)).toBe(wording(before));
  expect(new Set([wording(before), wording(before, "U"), wording(before.replace("a_b", "a_c"))]).size).toBe(3);
});

test.each([
  ["Looked.\n\n**ANSWER:** No.", "Looked.\n\nNo."],
  ["QUESTION: why?\nANSWER: Because. Shall I mend it?", "QUESTION: why?\nBecause. Shall I mend it?"],
  ["Done.\n```\nANSWER: 42\n```", undefined],
  ["The `ANSWER:` line is now parsed.", undefined],
])("%j ends a turn with the answer %j", (words, answer) => {
  const activity = readClosingMessage(words);
  expect([activity.kind, withAnswer(run(1), activity.summary).answer?.text]).toEqual(["finished", answer]);
});

test("an edit that the agent did not confirm holds the delivery, and goes into a new launch's prompt", () => {
  const edit = { id: "edit-1", from: "the ticket's editor", text: "New", state: "undelivered", at: 0 };
  const finished = run(1, check(), { promptWritten: true, told: { wording: "" }, messages: [edit] });
  expect(owesEdit(finished)).toBe(true);
  expect(heedEdits({ run: finished, world: { now: 1 } })).toMatchObject([
    { patch: { messages: [{ state: "queued" }] } },
  ]);
});

const NOTHING = { thread: [], parents: [], blockers: [], files: [], links: [], leftOut: 0, warnings: [] };

test("the context stays within its size, and what is cut is in a file", () => {
  const texts = fc.array(fc.nat(30_000), { maxLength: 6 });
  fc.assert(
    fc.property(texts, texts, texts, (comments, blockers, files) => {
      const words = (kind: string, length: number, index: number) => `${"x".repeat(length)}<${kind}${index}>`;
      const context = {
        ...NOTHING,
        thread: comments.map((length, index) => ({ author: "A", createdAt: 0, text: words("c", length, index) })),
        blockers: blockers.map((length, index) => {
          const text = { title: "T", description: words("b", length, index) };
          return { identifier: `B-${index}`, statusName: "Done", text, links: [], comments: [] };
        }),
        files: files.map((length, index) => ({ title: "F", name: `f${index}`, text: "y".repeat(length) })),
      };
      const { text, whole = text } = renderContext(context, "/in");
      expect(text.length).toBeLessThanOrEqual(MAX_CONTEXT);
      expect(text.includes("/in/context.md")).toBe(whole !== text);
      expect(whole.match(/<[bc]\d>/g) ?? []).toHaveLength(comments.length + blockers.length);
      expect(text.match(/Its blocker|saved as/g) ?? []).toHaveLength(blockers.length + files.length);
      if (comments.length > 0) expect(text).toContain(`<c${comments.length - 1}>`);
    }),
  );
});

test("the context goes where the prompt says, or else at its end", () => {
  const brief = (template: string, context: string) =>
    renderBrief(template, ticket(1, { url: "U" }), { worktree: "/w", images: [], context });
  expect([brief("{{context}} {{url}}", "{{url}}"), brief("{{url}}", "C"), brief("{{url}}", "")]).toEqual([
    "{{url}} U",
    "U\n\nC",
    "U",
  ]);
  expect(renderContext(NOTHING, "/in")).toEqual({ text: "" });
});

test("an agent's words on a ticket load no image, hold no HTML and swallow nothing after them", () => {
  const pieces = [
    "![a](u)",
    "!",
    "[a]",
    "[a]: u",
    "](",
    "`",
    "``",
    "```",
    "~~~",
    "\\",
    "\n",
    "\n\n",
    "  ",
    "- ",
    "> ",
    "<img src=u>",
    "x",
  ];
  fc.assert(
    fc.property(fc.array(fc.constantFrom(...pieces), { maxLength: 14 }), (parts) => {
      const tree = fromMarkdown(`${asProse(parts.join(""))}\n\nend`);
      expect(JSON.stringify(tree)).not.toMatch(/"type":"(image|html)/);
      expect(tree.children.at(-1)).toMatchObject({ type: "paragraph" });
    }),
    { numRuns: 2000 },
  );
  const kept = "Use `a<b>` or **c**, me@a.test:\n```\nvec![1] @x\n```";
  expect(asProse(kept)).toBe(kept);
  expect(asProse("@ada https://linear.app/acme/profiles/ada")).not.toMatch(/@ada|acme\/profiles/);
});

test.each(["[", "[a](", "`", "http://", "Base: ", "ANSWER", " ", "!["])("a megabyte of %j is read quickly", (piece) => {
  const text = piece.repeat(1_000_000 / piece.length);
  const started = process.cpuUsage();
  for (const read of [linksIn, asProse]) read(`x${text}x`);
  for (const read of [askedBy, wordingOf]) read(ticket(1, { description: text }));
  expect(process.cpuUsage(started).user).toBeLessThan(5_000_000);
});
