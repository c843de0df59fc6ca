import { rmSync } from "node:fs";
import { expect, test } from "vitest";
import { useRig } from "../support/use-rig.ts";

const failures = ({ stdout }) => JSON.parse(stdout).checks.filter(({ result }) => result === "fail");

test("doctor passes on a working set-up, and says that gating is off without codexbar", async () => {
  const rig = await useRig();
  const { exitCode, stdout } = await rig.crew("doctor");
  expect(exitCode, stdout).toBe(0);
  expect(stdout).toMatch(/warn .*codexbar/);
});

test("doctor reports every failure at once, each with a remedy", async () => {
  const rig = await useRig({
    config: {
      linear: { statuses: { inProgress: "Doing" } },
      workspace: { knownRepositories: ["acme/shop", "acme/gone"] },
      models: { definitions: { scripted: { cmd: "A=1 env B=2 no-such-agent" } } },
      workspaceKind: "cmux",
    },
  });
  rig.machine.program("bwrap", "#!/bin/sh\nexit 1\n");

  const result = await rig.crew("doctor", "--json");

  expect(result.exitCode).toBe(1);
  const text = JSON.stringify(failures(result));
  for (const cause of ["Doing", "acme/gone", "no-such-agent", "cmux", "bubblewrap"]) expect(text).toContain(cause);
  expect(failures(result).filter(({ remedy }) => !remedy)).toEqual([]);
});

test("doctor explains a wrong key and a missing config", async () => {
  const rig = await useRig();
  rig.machine.env.LINEAR_API_KEY = "lin_api_wrong";
  expect(JSON.stringify(failures(await rig.crew("doctor", "--json")))).toContain("LINEAR_API_KEY");
  rmSync(rig.configPath);
  expect(failures(await rig.crew("doctor", "--json"))).toMatchObject([{ name: "config" }]);
});
