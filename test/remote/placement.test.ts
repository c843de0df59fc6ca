import fc from "fast-check";
import { expect, test } from "vitest";
import { NO_REASON } from "../../src/domain/reason.ts";
import type { World } from "../../src/domain/world.ts";
import { plan } from "../../src/plan/plan.ts";
import { fail } from "../../src/plan/transitions.ts";
import { NOW, policyWith, ticket, unstarted, world } from "../plan/world.ts";

const remote = (number: number) => ticket(number, { labels: ["agent-remote"] });
const policy = (runners: object[], maximumInProgress = 50) =>
  policyWith({ remote: { runners }, orchestrator: { maximumInProgress } });
const starts = ({ work }) =>
  work.flatMap(({ actions }) => actions.flatMap((action) => (action.type === "start" ? action.host : [])));
const answering = (hosts: Record<string, boolean>): Partial<World> => ({ hosts: new Map(Object.entries(hosts)) });

test("runners that answer fill evenly, up to their capacities, and every other ticket has a reason", () => {
  const runner = fc.record({ capacity: fc.integer({ min: 1, max: 6 }), answers: fc.boolean() });
  fc.assert(
    fc.property(fc.array(runner, { minLength: 1, maxLength: 4 }), fc.nat(20), (runners, count) => {
      const tickets = Array.from({ length: count }, (_, index) => remote(index));
      const hosts = answering(Object.fromEntries(runners.map(({ answers }, index) => [`r${index}`, answers])));
      const planned = plan(
        world(tickets, [], hosts),
        policy(runners.map(({ capacity }, index) => ({ name: `r${index}`, capacity }))),
      );
      const loaded = runners.map((each, index) => ({
        ...each,
        load: starts(planned).filter((host) => host === `r${index}`).length,
      }));
      const live = loaded.filter(({ answers }) => answers);
      expect(starts(planned)).toHaveLength(
        Math.min(
          count,
          live.reduce((sum, { capacity }) => sum + capacity, 0),
        ),
      );
      expect(planned.waits).toHaveLength(count - starts(planned).length);
      for (const { answers, load, capacity } of loaded) expect(load).toBeLessThanOrEqual(answers ? capacity : 0);
      for (const one of live)
        for (const other of live)
          expect((one.load - 1) / one.capacity).toBeLessThanOrEqual(other.load / other.capacity);
    }),
  );
});

test("a runner that is slow to answer is waited for briefly, then holds up nothing", () => {
  const runners = [{ name: "slow" }, { name: "quick" }];
  const early = world([remote(1), ticket(2)], [], answering({ quick: true }));
  expect(plan(early, policy(runners, 1))).toMatchObject({ work: [], needs: { hosts: new Set(["slow", "quick"]) } });
  const later = { ...early, now: NOW + 5000 };
  expect(starts(plan(later, policy(runners, 1)))).toEqual(["quick"]);
  expect(starts(plan(later, policy([{ name: "slow" }], 1)))).toEqual(["local"]);
});

test("a start that failed on one runner is tried on another", () => {
  const failed = unstarted(1, { host: "a" }, (run) => fail(run, NO_REASON));
  const seen = world([remote(1)], [[failed]], answering({ a: true, b: true }));
  expect(starts(plan(seen, policy([{ name: "a" }, { name: "b" }])))).toEqual(["b"]);
});

test("with no config, a ticket goes to the default Sprite", () => {
  expect(starts(plan(world([remote(1)], [], answering({ "crew-claude-1": true })), policyWith()))).toEqual([
    "crew-claude-1",
  ]);
});

test.each([
  [{ provider: "ssh" }, "remote.runnerName: is required"],
  [{ runnerName: "local" }, "crew's name for this machine"],
  [{ runnerName: "-oProxyCommand=x" }, "must be a Sprite's name"],
  [{ runners: [{ name: "a" }, { name: "a" }] }, "names a runner twice"],
  [{ runners: [{ name: "a", capcity: 2 }] }, "remote.runners[0].capacity"],
  [{ repoRoot: "$HOME/dev" }, "only ~/ is expanded"],
])("the config %j is refused", (remote, message) => {
  expect(() => policyWith({ remote })).toThrow(message);
});
