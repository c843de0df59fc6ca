import { createServer } from "node:http";
import { expect, test } from "vitest";
import { useRig } from "../support/use-rig.ts";

test("an install's unreachable host is given its real cause, which outlives the rollback and the cleanup", async () => {
  const rig = await useRig({
    files: { ".crew.yaml": "install: fetch-it\n" },
    config: { orchestrator: { retryDelaySeconds: 600 } },
  });
  const server = createServer((_, response) => response.end("hello"));
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  rig.machine.onDispose(() => server.close());
  const { port } = server.address();
  rig.machine.env.CLEARANCE_ALLOW_PORTS = `${port}`;
  rig.machine.program("fetch-it", `#!/bin/sh\ncurl -sS --noproxy '' http://localhost:${port}/ | grep -x -A9 hello\n`);
  const id = rig.addTicket();
  async function failsWith(cause: string) {
    const settled = async () => {
      await rig.crew("run");
      const { state, worktree, reason } = rig.record(id);
      return state === "failed" && worktree === undefined ? reason : "";
    };
    await expect.poll(settled).toContain(cause);
  }

  await failsWith(`localhost:${port}: it is not on the allow-list; \`crew allow localhost\``);
  expect((await rig.status(id)).deniedHosts).toMatchObject([{ host: "localhost", cause: "unlisted" }]);
  expect(await rig.crew("allow", "localhost")).toMatchObject({
    exitCode: 1,
    stdout: expect.stringMatching(/^Added localhost.*still cannot reach.*CLEARANCE_ALLOW_PRIVATE_IPS=1/s),
  });

  await failsWith("it is allowed, but is at a private address; set CLEARANCE_ALLOW_PRIVATE_IPS=1");
  expect(rig.linear.comments(id).at(-1).body).toContain("private address");
  const { stdout } = await rig.crew("status", id);
  expect(stdout).toMatch(/Denied.*private/);
  expect(stdout).not.toContain("crew allow");

  await rig.crew("cleanup", id);
  const kept = await rig.machine.run(["sh", "-c", 'cat "$0"/history/*/*/denied.json', rig.machine.stateDir]);
  expect(JSON.parse(kept.stdout)).toMatchObject([{ reason: "no public address for localhost" }]);
});
