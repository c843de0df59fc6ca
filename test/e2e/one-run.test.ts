import { expect, test } from "vitest";
import { useRig } from "../support/use-rig.ts";

test("send, pause and cleanup read their own ticket alone, and a run that needs a slot still counts others'", async () => {
  const rig = await useRig({ config: { orchestrator: { maximumInProgress: 2 } } });
  const [own] = [rig.addTicket(), rig.addTicket()];
  await rig.crew("run");
  for (let index = 0; index < 60; index++) rig.addTicket();
  const { requests } = rig.linear;
  async function reads(...args: string[]) {
    const before = requests.length;
    const { exitCode, all } = await rig.crew(...args);
    expect([exitCode, all]).toEqual([0, expect.not.stringContaining("warning")]);
    const boards = requests.slice(before).filter(({ operation }) => operation.startsWith("Board"));
    expect(boards).toHaveLength(1);
    expect(boards[0].variables.ids).toHaveLength(1);
    return { alone: boards[0].variables.alone, bytes: boards[0].responseBytes, all };
  }
  const small = { alone: true, bytes: expect.toSatisfy((bytes) => bytes < 5000) };
  expect(await reads("send", own, "hello")).toMatchObject(small);
  expect(await reads("pause", own)).toMatchObject(small);
  rig.addTicket({ status: "In Progress" });
  expect((await reads("resume", own)).all).toContain("1 by tickets in progress with no run here");
  expect(await reads("cleanup", own)).toMatchObject(small);
  expect(rig.record(own)).toBeUndefined();
});
