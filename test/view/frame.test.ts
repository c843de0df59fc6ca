import fc from "fast-check";
import stringWidth from "string-width";
import { expect, onTestFinished, test, vi } from "vitest";
import { inboxOf } from "../../src/app/inbox.ts";
import { viewRun } from "../../src/app/run-view.ts";
import type { CrewView } from "../../src/app/view.ts";
import { LiveView } from "../../src/app/watch/live-view.ts";
import type { Message } from "../../src/domain/attempt.ts";
import { because } from "../../src/domain/reason.ts";
import type { Crew } from "../../src/engine/crew.ts";
import type { Pass } from "../../src/engine/loop.ts";
import { renderBoard } from "../../src/ui/terminal/board.ts";
import { paragraph } from "../../src/ui/terminal/wrap.ts";
import { frame } from "../../src/ui/tui/frame.ts";
import { PAGES, type Scene } from "../../src/ui/tui/scene.ts";
import { aRun } from "../board/seed.ts";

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
      const why = because("no-slot", text);
      const asking = { state: "needs-input", question: text, title: text } as const;
      const runs = Array.from({ length: count }, (_, number) =>
        viewRun(aRun(`ENG-${number}`, asking), { waitingFor: why }),
      );
      const queue = runs.map(({ ticket }) => ({ ticket, title: text, url: "", reason: text, why, held: false }));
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
  const inbox = (...messages: Message[]) =>
    inboxOf({ ...EMPTY, runs: [viewRun(aRun("ENG-1", { state: "working", messages }))] });
  expect(inbox(lost)).toMatchObject([{ kind: "undelivered", text: "Hello" }]);
  expect(inbox(lost, { ...lost, id: "2", state: "delivered" })).toEqual([]);
});

test("a pass that repeats the last is no change, and one new reason or revision is", () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const [run, { ticket }, crew] = [aRun("ENG-1", { state: "working" }), aRun("ENG-2"), {} as Crew];
  const show = vi.fn();
  const live = new LiveView({ show }, true, () => {});
  const isShown = (message: string, revision: number) => {
    const seen = { source: { askedAt: 0 }, damaged: [], observations: new Map(), now: Math.random() };
    const plan = { work: [], waits: [{ ticket, reason: because("no-slot", message) }], needs: { agents: new Set() } };
    show.mockClear();
    live.onPass(
      { world: { ...seen, runs: [{ ...run, revision }] }, plan, problems: [], failures: [] } as unknown as Pass,
      crew,
    );
    vi.runAllTimers();
    return show.mock.calls.length > 0;
  };
  const shown = [isShown("a", 1), isShown("a", 1), isShown("b", 1), isShown("b", 2), isShown("b", 2)];
  expect(shown).toEqual([true, false, true, true, false]);
});

test("a run's wait is told once, whether or not the queue has room for it", () => {
  const why = because("no-slot", "waiting for a slot");
  const runs = [viewRun(aRun("ENG-1", { state: "verifying" }), { waitingFor: why })];
  const own = { ticket: "ENG-1", title: "", url: "", reason: why.message, why, held: false };
  const others = Array.from({ length: 50 }, (_, number) => ({ ...own, ticket: `BIG-${number}`, reason: "blocked" }));
  for (const queue of [[], [own], [...others, own]]) {
    const view = { ...EMPTY, runs, queue };
    const scene = { view, events: [], page: "runs", selected: "eng-1", scroll: 0 } as Scene;
    for (const text of [renderBoard(view), frame(scene, { width: 80, height: 24 }).join("\n")]) {
      expect(text.match(/waiting for a slot/g)).toHaveLength(1);
    }
  }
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
