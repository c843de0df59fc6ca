import { expect, test } from "vitest";
import { NOTHING_WRONG, soak } from "../soak/soak.ts";
import { useMachine } from "../support/use-machine.ts";

test("seeded faults in crew, tracker, forge, git, tmux and agents, and a person's meddling, lose, leak and duplicate nothing", {
  timeout: 600_000,
}, async () => {
  const result = await soak(useMachine(), { tickets: 20, faults: 30, seed: 7, patienceMs: 180_000 });
  expect(result.wrong).toEqual(NOTHING_WRONG);
  expect(result.commits).toBeGreaterThanOrEqual(20);
  expect(Object.keys(result.struck)).toEqual(
    expect.arrayContaining([
      "crew killed",
      "git fails",
      "tmux fails",
      "tracker fails",
      "agent commits a secret",
      "person cancels",
    ]),
  );
});
