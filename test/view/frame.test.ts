import fc from "fast-check";
import stringWidth from "string-width";
import { expect, test } from "vitest";
import { inboxOf } from "../../src/app/inbox.ts";
import { type CrewView, viewRun } from "../../src/app/view.ts";
import { freshChecking } from "../../src/domain/round.ts";
import { newRun, type Run } from "../../src/domain/run.ts";
import type { Pass } from "../../src/engine/loop.ts";
import { viewChanges } from "../../src/engine/view-changes.ts";
import { paragraph } from "../../src/ui/terminal/wrap.ts";
import { frame } from "../../src/ui/tui/frame.ts";
import { PAGES, type Scene } from "../../src/ui/tui/scene.ts";

const BITS = [
  "word ",
  "long".repeat(9),
  "日本語",
  "🎉",
  "👩‍👩‍👧",
  "e\u0301",
  "\n",
  "\t",
  "\r",
  " ",
  "`a b`",
  "\x1b[2J",
  "\x1b]0;x\x07",
  "\x9b",
  "\u202e",
];
const words = fc.array(fc.constantFrom(...BITS), { maxLength: 40, size: "max" }).map((bits) => bits.join(""));

function aRun(number: number, changes: Partial<Run> = {}, title = "A title"): Run {
  const ticket = { id: `${number}`, identifier: `ENG-${number}`, title, url: "" };
  const place = { repository: "acme/shop", host: "local", model: "claude", ports: { first: 1, count: 1 } };
  return {
    ...newRun({ name: `eng-${number}`, ticket, ...place, checking: freshChecking({}) }, Date.now()),
    ...changes,
  };
}

const EMPTY: CrewView = { runs: [], queue: [], queueAsOf: undefined, launchesHeld: false, problems: [], damaged: [] };

test("wrapping fits, and loses nothing but white space", () => {
  fc.assert(
    fc.property(words, fc.integer({ min: 10, max: 100 }), (text, width) => {
      const lines = paragraph(text, { width });
      expect(Math.max(...lines.map((line) => stringWidth(line)))).toBeLessThanOrEqual(width);
      const whole = paragraph(text, { width: Number.POSITIVE_INFINITY });
      expect(lines.join("").replace(/\s/g, "")).toBe(whole.join("").replace(/\s/g, ""));
    }),
  );
});

test("any text on any page fills the screen exactly, with no control character and the selection in sight", () => {
  const sizes = fc.record({ width: fc.integer({ min: 40, max: 140 }), height: fc.integer({ min: 12, max: 50 }) });
  fc.assert(
    fc.property(words, sizes, fc.nat(40), fc.nat(40), fc.constantFrom(...PAGES), (text, size, count, pick, page) => {
      const asking = { state: "needs-input", attention: { cause: "question", question: text } } as const;
      const runs = Array.from({ length: count }, (_, number) => viewRun(aRun(number, asking, text)));
      const queue = runs.map(({ ticket }) => ({ ticket, title: text, url: "", reason: text, held: false }));
      const event = { type: "run.state", severity: "info", actor: "crew", sequence: 1, time: "2026-01-01" } as const;
      const selected = runs[pick % count];
      const scene: Scene = {
        view: { ...EMPTY, runs, queue, problems: [text] },
        events: [{ ...event, summary: text }],
        page,
        selected: selected?.run,
        scroll: pick,
        prompt: undefined,
        outcome: undefined,
      };
      const lines = frame(scene, size);
      expect(lines).toHaveLength(size.height);
      expect(lines.join("")).not.toMatch(/[\p{Cc}\u202e]/u);
      expect(lines.filter((line) => stringWidth(line) > size.width)).toEqual([]);
      if (page === "runs" && selected) expect(lines.join("\n")).toContain(`❯ ${selected.ticket} `);
    }),
    { numRuns: 60 },
  );
});

test("a message that was not delivered needs a person until a later one gets through", () => {
  const lost = { id: "1", from: "me", text: "Hello", state: "undelivered", at: 0 } as const;
  const inbox = (...messages: Run["messages"]) => inboxOf({ ...EMPTY, runs: [viewRun(aRun(1, { messages }))] });
  expect(inbox(lost)).toMatchObject([{ kind: "undelivered", text: "Hello" }]);
  expect(inbox(lost, { ...lost, id: "2", state: "delivered" })).toEqual([]);
});

test("a pass that repeats the last is no change, and one new reason or revision is", () => {
  const pass = (reason: string, revision: number) => {
    const world = { runs: [aRun(1, { revision })], damaged: [], observations: new Map(), now: Math.random() };
    const plan = { work: [], waits: [{ ticket: aRun(2).ticket, reason }], needs: { models: new Set() } };
    return { world, plan, problems: [], failures: [] } as unknown as Pass;
  };
  const passes = [pass("a", 1), pass("a", 1), pass("b", 1), pass("b", 2), pass("b", 2)];
  expect(passes.map(viewChanges())).toEqual([true, false, true, true, false]);
});

test("beside the runs, the events leave out a state that the next line explains", () => {
  const event = { type: "run.state", severity: "info", actor: "crew", sequence: 1, time: "2026-01-01" } as const;
  const events = ["verifying: round 1", "verifying"].map((summary) => ({ ...event, summary }));
  const shown = (page: Scene["page"]) =>
    frame({ view: EMPTY, events, page, scroll: 0 } as Scene, { width: 80, height: 24 })
      .join()
      .match(/verifying/g);
  expect([shown("runs").length, shown("events").length]).toEqual([1, 2]);
});
