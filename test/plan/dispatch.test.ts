import fc from "fast-check";
import { expect, test } from "vitest";
import { holdsSlot } from "../../src/domain/run.ts";
import { RUN_STATES } from "../../src/domain/state.ts";
import { cleanUp } from "../../src/plan/intents.ts";
import { plan } from "../../src/plan/plan.ts";
import { renderBrief } from "../../src/text/prompt.ts";
import { NOW, policyWith, run, STEPS_TO, seen, ticket, world } from "./world.ts";

const startsOf = ({ work }) => work.flatMap(({ actions }) => actions).filter(({ type }) => type === "start");

const tickets = fc
  .array(
    fc.record({
      priority: fc.integer({ min: 0, max: 4 }),
      createdAt: fc.nat(5),
      hasChildren: fc.boolean(),
      status: fc.constantFrom("todo", "todo", "todo", "inProgress", "other", "terminal"),
      labels: fc.subarray(["agent-claude", "agent-any", "agent-nonsense", "bug"]),
      description: fc.constantFrom("In acme/shop", "In acme/shop", "shop and api", ""),
      blockers: fc.array(
        fc.record({ identifier: fc.constant("X-1"), statusName: fc.constant("S"), terminal: fc.boolean() }),
        { maxLength: 1 },
      ),
    }),
    { maxLength: 40, size: "max" },
  )
  .map((each) => each.map((changes, index) => ticket(index, changes)));
const isLabelled = ({ labels }) => labels.some((label) => label.startsWith("agent-"));

test("exactly the most urgent ready tickets start, up to the cap, and every other one has a reason", () => {
  fc.assert(
    fc.property(
      tickets,
      fc.array(fc.constantFrom(...RUN_STATES), { maxLength: 5 }),
      fc.integer({ min: 1, max: 12 }),
      (board, states, cap) => {
        const runs = states.map((state, index) => run(100 + index, ...STEPS_TO[state]));
        const planned = plan(
          world(
            board,
            runs.map((each) => [each]),
          ),
          policyWith({ orchestrator: { maximumInProgress: cap } }),
        );
        const todo = board.filter((each) => each.status === "todo" && isLabelled(each));
        const ready = todo
          .filter(
            (each) =>
              !each.hasChildren &&
              each.blockers.every(({ terminal }) => terminal) &&
              each.description === "In acme/shop",
          )
          .sort((a, b) => (a.priority || 9) - (b.priority || 9) || a.createdAt - b.createdAt);
        const elsewhere = board.filter((each) => each.status === "inProgress" && isLabelled(each) && !each.hasChildren);
        const free = Math.max(0, cap - elsewhere.length - runs.filter(holdsSlot).length);

        const started = startsOf(planned).map((action) => action.ticket.id);
        expect(started).toEqual(ready.slice(0, free).map(({ id }) => id));
        expect([...started, ...planned.waits.map((wait) => wait.ticket.id)].sort()).toEqual(
          todo.map(({ id }) => id).sort(),
        );
      },
    ),
  );
});

test("with the tracker and the terminal unknown, nothing is cleaned up or relaunched", () => {
  fc.assert(
    fc.property(fc.constantFrom("working", "needs-input", "in-review"), fc.boolean(), (state, observed) => {
      const unknown = observed ? seen({ terminal: "unknown", activeAt: undefined, report: undefined }) : undefined;
      const { work } = plan(world(undefined, [[run(1, ...STEPS_TO[state]), unknown]]), policyWith());
      expect(
        work.flatMap(({ actions }) => actions).filter(({ type }) => type !== "label" && type !== "notify"),
      ).toEqual([]);
    }),
  );
});

test.each([
  ["the least used", { claude: 60, codex: 20 }, "codex"],
  ["the default on a tie", { claude: 20, codex: 20 }, "claude"],
  ["the default when its use is unknown", { claude: undefined, codex: 5 }, "claude"],
  ["the default when the other's use is unknown", { claude: 80, codex: undefined }, "claude"],
  ["another when the default is over the limit", { claude: 86, codex: undefined }, "codex"],
  ["one that is exactly at the limit", { claude: 99, codex: 85 }, "codex"],
  ["none when all are over", { claude: 99, codex: 86 }, undefined],
])("agent-any picks %s", (_, uses, expected) => {
  const agents = new Map(Object.entries(uses).map(([name, sessionUse]) => [name, { installed: true, sessionUse }]));
  const planned = plan(world([ticket(1, { labels: ["agent-any"] })], [], { agents }), policyWith());
  expect(startsOf(planned)[0]?.agent).toBe(expected);
});

test("agent-any passes over a model that is not installed", () => {
  const agents = new Map(
    Object.entries({ claude: { installed: false, sessionUse: 0 }, codex: { installed: true, sessionUse: 50 } }),
  );
  expect(startsOf(plan(world([ticket(1, { labels: ["agent-any"] })], [], { agents }), policyWith()))[0].agent).toBe(
    "codex",
  );
});

test("two model labels hold the ticket", () => {
  const { waits } = plan(world([ticket(1, { labels: ["agent-claude", "agent-codex"] })]), policyWith());
  expect(waits).toMatchObject([
    { held: true, reason: { message: expect.stringContaining("agent-claude and agent-codex") } },
  ]);
});

test("an urgent ticket keeps its slot while its model's use is being read", () => {
  const board = [ticket(1, { priority: 1, labels: ["agent-codex"] }), ticket(2)];
  const agents = new Map([["claude", { installed: true, sessionUse: 0 }]]);
  const planned = plan(world(board, [], { agents }), policyWith({ orchestrator: { maximumInProgress: 1 } }));
  expect(startsOf(planned)).toEqual([]);
  expect([...planned.needs.agents]).toEqual(["codex"]);
});

test("a board read before crew moved the ticket is not taken for a move back to todo", () => {
  const moved = (movedAt) => run(1, { reported: { status: "inProgress", settled: true, movedAt } });
  expect(startsOf(plan(world([ticket(1)], [[moved(NOW), seen()]]), policyWith()))).toEqual([]);
  expect(startsOf(plan(world([ticket(1)], [[moved(NOW - 5000), seen()]]), policyWith()))).toHaveLength(1);
});

test("any title and description reach the prompt unchanged", () => {
  const text = fc
    .array(fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("{{title}}", "{{worktree}}", "$&", "$1")))
    .map((parts) => parts.join(""));
  fc.assert(
    fc.property(text, text, (title, description) => {
      expect(
        renderBrief("{{title}}|{{description}}|{{ticket}}", ticket(1, { title, description }), {
          worktree: "/w",
          images: [],
          context: "",
        }),
      ).toBe(`${title}|${description}|ENG-1`);
    }),
  );
});

test("a cleanup gives way to a launch, unless the launch waits for its slot, which it frees as soon as its agent has ended", () => {
  const board = [ticket(1, { status: "terminal" }), ticket(2)];
  const typesWith = (maximumInProgress, finished) =>
    plan(world(board, [[finished]]), policyWith({ orchestrator: { maximumInProgress } })).work.map(
      ({ actions }) => actions.at(-1).type,
    );
  expect(typesWith(4, run(1))).toEqual(["start"]);
  expect(typesWith(1, run(1))).toEqual(["cleanup"]);
  expect(typesWith(1, run(1, cleanUp, { launch: undefined }))).toContain("start");
});
