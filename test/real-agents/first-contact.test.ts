import { expect, test } from "vitest";
import { DEMO_TICKETS } from "../../src/app/demo/sample.ts";
import { useRig } from "../support/use-rig.ts";
import { MODELS, useRealAgents } from "./support.ts";

test("`crew demo --agent claude` delivers its three tickets", async () => {
  const rig = await useRig();
  const model = await useRealAgents(rig.machine);
  model.script.for = (message) => {
    // A prompt also holds the ticket's blocker, which comes earlier in the list.
    const { solution } = DEMO_TICKETS.findLast(({ description }) => message.includes(description)) ?? { solution: {} };
    const writes = Object.entries(solution).map(([file, text]) => `echo ${btoa(text)} | base64 -d >${file}; `);
    return `@@run<<${writes.join("")}git add -A && git commit -qm Solve>>`;
  };
  const { all, exitCode } = await rig.crew("demo", "--agent", "claude");
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/Delivered to the sample's remote:(.*Solve){3}/s);
});

test("`crew selftest` passes with a real agent, and with a real preset", async () => {
  const rig = await useRig({ config: { models: MODELS } });
  const model = await useRealAgents(rig.machine);
  model.script.for = (message) =>
    `@@run<<echo ${/with the word (\w+)/.exec(message)?.[1]} >selftest.txt && git commit -qam Edit>>`;
  const { all, exitCode } = await rig.crew("selftest", "--agent", "codex", "--agent", "gemini");
  expect(exitCode, all).toBe(0);
  expect(all).toMatch(/codex passed.*gemini passed/s);
});
