import { spawn } from "node:child_process";
import { mkdirSync, readFileSync } from "node:fs";
import { createServer, request } from "node:http";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeDenial } from "../../src/domain/denial.ts";
import { deniedFile, FILES, grantFile, runDirectory } from "../../src/egress/layout.ts";
import { readSettings } from "../../src/egress/settings.ts";
import { grantPaths } from "../../src/os/grant-paths.ts";
import { packageRoot } from "../../src/os/paths.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

const STAND_IN_RESOLVER = `require("node:dns/promises").lookup = async (host) => {
  if (host === "down.test") return [{ address: "127.0.0.1" }];
  throw new Error("getaddrinfo ENOTFOUND " + host);
};
require("node:module").syncBuiltinESMExports();`;

async function freePort(): Promise<number> {
  const server = createServer();
  await new Promise((resolve) => server.listen(0, "127.0.0.1", resolve));
  const { port } = server.address();
  await new Promise((resolve) => server.close(resolve));
  return port;
}

test("the built proxy gives an allowed host's real trouble and its remedy, in its answer and its list", async () => {
  const machine = useMachine();
  const [closed, proxyPort] = [await freePort(), await freePort()];
  const env = { ...machine.env, CLEARANCE_ALLOW_PORTS: `${closed}`, CLEARANCE_ALLOW_PRIVATE_IPS: "1" };
  const cwd = join(machine.root, "egress");
  const grant = { run: "a", ticket: "A", hosts: [], ports: { first: proxyPort, count: 0 }, sharesNetwork: true };
  writeFile(join(cwd, FILES.settings), JSON.stringify(readSettings(env, {}, ["*.test"])));
  writeFile(join(cwd, grantFile("a")), JSON.stringify(grant));
  mkdirSync(join(cwd, grantPaths(runDirectory("a")).leases), { recursive: true });
  const resolver = writeFile(join(machine.root, "resolver.cjs"), STAND_IN_RESOLVER);
  const proxy = spawn(process.execPath, ["-r", resolver, join(packageRoot(), "dist/proxy.mjs")], { cwd, env });
  machine.onDispose(() => proxy.kill());
  const answerFor = (host: string) =>
    new Promise((resolve) => {
      request({ host: "127.0.0.1", port: proxyPort, path: `http://${host}:${closed}/`, agent: false }, (response) =>
        resolve(response.toArray().then((chunks) => chunks.join(""))),
      )
        .on("error", resolve)
        .end();
    });

  await expect.poll(() => answerFor("gone.test")).toMatch(/ENOTFOUND gone.test\n.*does not resolve.*DNS or VPN/);
  expect(await answerFor("down.test")).toMatch(/connection failed.*ECONNREFUSED.*check that it is up/s);
  const described = JSON.parse(readFileSync(join(cwd, deniedFile("a")), "utf8")).map(describeDenial);
  expect(described).toEqual([expect.stringContaining("does not resolve"), expect.stringContaining("ECONNREFUSED")]);
  expect(described.join()).not.toContain("crew allow");
});
