// stored/ holds a state directory of each released format. Add to it; never change what is there.
import { cpSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { RUN_STATES, shownState } from "../../src/domain/state.ts";
import { openRunStore } from "../../src/store/runs.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const STORED = join(import.meta.dirname, "stored");

/** What a run must hold of a record that was written in each format. */
const KEPT = {
  "format-1": ({ name, revision, ticket, host, ports, createdAt, usage, measuredAt, workedMs, checking, ...old }) => {
    const pick = (from, ...keys) =>
      Object.fromEntries(keys.filter((key) => key in from).map((key) => [key, from[key]]));
    const rounds = checking.rounds.map(({ commit, ...round }) => ({ ...round, commits: { [old.repository]: commit } }));
    const delivery = {
      ...pick(old, "pushed", "pullRequest"),
      ...pick(checking, "delivered", "deliveryFailures", "relayed", "feedbackTries"),
    };
    const ofCheckout = [
      "repository",
      "base",
      "worktree",
      "worked",
      "installed",
      "fingerprint",
      "head",
      "change",
      "removal",
    ];
    return {
      ...{ name, revision, ticket, host, ports, createdAt, usage, measuredAt, workedMs },
      state: { name: old.state, since: old.since, reason: { message: old.reason }, ...old.attention },
      attempt: {
        ...pick(
          old,
          "claim",
          "reported",
          "launch",
          "sessionId",
          "allowedHosts",
          "summary",
          "messages",
          "jobs",
          "retries",
        ),
        ...{ number: old.attempt, agent: old.model, started: true },
        ...{ promptWritten: old.briefed, promptDelivered: old.introduced },
        checking: { ...pick(checking, "request", "criteria", "spec", "leadExchanges", "roundsUsed"), rounds },
      },
      checkouts: [{ ...pick(old, ...ofCheckout), baseGates: checking.baseGates, delivery }],
    };
  },
  "format-2": (run) => run,
};

test.each(readdirSync(STORED))("a state directory of %s opens whole", async (format) => {
  const machine = useMachine();
  cpSync(join(STORED, format), machine.stateDir, { recursive: true });
  const written = readdirSync(machine.stateDir, { recursive: true, encoding: "utf8" })
    .filter((path) => path.endsWith(".json"))
    .map((path) => JSON.parse(readFileSync(join(machine.stateDir, path), "utf8")))
    .map(({ format: _, ...run }) => run)
    .sort((first, second) => first.name.localeCompare(second.name));

  const store = openRunStore(machine.stateDir);

  expect([...store.list().runs, ...store.finished()]).toMatchObject(written.map(KEPT[format]));
  expect(written).toHaveLength(2);
  expect((await machine.crew("journal", "verify")).exitCode).toBe(0);
  expect((await machine.crew("journal", "get", "1", "--prompt")).stdout).toBe("Add a cart");
});

test("every combination of state and flags that format 1 accepted opens, in the same state", () => {
  const { stateDir } = useMachine();
  const sample = JSON.parse(readFileSync(join(STORED, "format-1/runs/eng-1.json"), "utf8"));
  const choices = {
    state: RUN_STATES,
    cleanup: [undefined, "requested", "blocked"],
    attention: [undefined, { cause: "stopped" }],
    turnOver: [true, false],
    jobs: [[], [{ id: 1, kind: "gates", at: 1 }]],
  };
  const records = Object.entries(choices)
    .reduce((all, [key, values]) => all.flatMap((each) => values.map((value) => ({ ...each, [key]: value }))), [sample])
    .map((record, index) => ({ ...record, name: `eng-${index}`, createdAt: index }));
  for (const record of records) writeFile(join(stateDir, "runs", `${record.name}.json`), JSON.stringify(record));

  const { runs, damaged } = openRunStore(stateDir).list();

  expect(damaged).toEqual([]);
  expect(runs.map(({ state }) => shownState(state))).toEqual(records.map(({ state }) => state));
});
