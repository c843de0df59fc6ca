import { existsSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { describe, expect, test } from "vitest";
import { openEgress } from "../../src/egress/egress.ts";
import { allowHost } from "../../src/egress/user-list.ts";
import { sandboxOn } from "../sandboxes/sandbox-on.ts";
import { textOnPort } from "../support/loopback.ts";
import { type Machine, writeFile } from "../support/machine.ts";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useMachine } from "../support/use-machine.ts";

let nextPort = 10_000 + (process.pid % 40) * 200;
function request(run = "eng-1", hosts: string[] = []) {
  nextPort += 3;
  return { run, ticket: run.toUpperCase(), hosts, ports: { first: nextPort, count: 2 } };
}

async function serve(machine: Machine, where: object = { port: 0, host: "127.0.0.1" }) {
  const seen: string[] = [];
  const server = createServer((incoming, response) => {
    seen.push(incoming.url);
    response.end("hello");
  });
  await new Promise((resolve) => server.listen(where, resolve));
  machine.onDispose(() => server.close());
  return { server, seen, port: server.address().port };
}

async function setUp(
  env: (port: number) => object = (port) => ({ CLEARANCE_ALLOW_PORTS: `${port}`, CLEARANCE_ALLOW_PRIVATE_IPS: "1" }),
) {
  const machine = useMachine();
  const { port } = await serve(machine);
  Object.assign(machine.env, env(port));
  const open = (allowHosts: string[] = []) => openEgress(machine.host(), { allowHosts, env: machine.env });
  const box = await sandboxOn(machine);
  const get = async (network, flags = "") =>
    (await box.sh(`curl -sS --noproxy '' ${flags} http://localhost:${port}/ 2>&1`, { network })).stdout;
  const log = () => readFileSync(join(machine.stateDir, "egress/proxy.log"), "utf8");
  const pids = () => [...log().matchAll(/START pid=(\d+)/g)].map(([, pid]) => Number(pid));
  return { machine, port, open, box, get, log, pids };
}

const isRunning = (pid: number) => existsSync(`/proc/${pid}/cwd`);

describe.runIf(process.platform === "linux")("the proxy", () => {
  test("denies, reports, and lets a host through as soon as the user allows it", async () => {
    const { machine, port, open, get, log } = await setUp();
    const egress = open();
    const network = await egress.grant(request());
    expect(await get(network)).toBe("host not allowed: localhost\n");
    expect(await get(network, "-p")).toContain("403");
    expect(await egress.denied("eng-1")).toMatchObject([{ host: "localhost", port, count: 2 }]);
    expect(log()).toMatch(/^\d{4}-\S+Z DENY ticket=ENG-1 method=CONNECT host=localhost/m);

    allowHost("localhost", { dryRun: false, env: machine.env });
    expect([await get(network), await get(network, "-p")]).toEqual(["hello", "hello"]);
    expect(await egress.denied("eng-1")).toEqual([]);
  });

  test("gives a run's hosts to that run alone, and follows a later crew's settings", async () => {
    const { open, get, pids } = await setUp();
    const egress = open();
    const [own, other] = await Promise.all([egress.grant(request("a", ["localhost"])), egress.grant(request("b"))]);
    expect([await get(own), await get(other)]).toEqual(["hello", "host not allowed: localhost\n"]);
    await open(["localhost"]).grant(request("c"));
    expect(await get(other)).toBe("hello");
    expect(pids()).toHaveLength(1);
  });

  test("refuses other ports and private addresses by default", async () => {
    const { machine, port, open, get } = await setUp(() => ({}));
    expect(await get(await open(["localhost"]).grant(request()))).toMatch(`port not allowed: ${port}\n`);
    machine.env.CLEARANCE_ALLOW_PORTS = `${port}`;
    expect(await get(await open(["localhost"]).grant(request()))).toMatch(
      /^no public address for localhost\n.*CLEARANCE_ALLOW_PRIVATE_IPS=1/,
    );
  });

  test("lets through the user's npm registry, even on the loopback, but not a repository's", async () => {
    const { machine, port, open, box, get } = await setUp(() => ({}));
    const line = `@shop:registry=http://127.0.0.1:${port}/\n`;
    writeFile(join(box.worktree, ".npmrc"), line);
    expect(await get(await open().grant(request()))).toContain("not allowed");
    writeFile(join(machine.home, ".npmrc"), line);
    const network = await open().grant(request());
    const { sh } = await sandboxOn(machine);
    expect((await sh(`curl -sS http://127.0.0.1:${port}/`, { network })).stdout).toBe("hello");
  });

  test("asks npm for its registry when the user names none", async () => {
    const { machine, open, get } = await setUp(() => ({}));
    await get(await open().grant(request()));
    const { stdout } = await machine.run(["npm", "config", "get", "registry", "--no-update-notifier"]);
    const kept = JSON.parse(readFileSync(join(machine.stateDir, "egress/npm-registry.json"), "utf8"));
    expect(kept).toEqual([new URL(stdout).origin]);
  });

  test("goes through the proxy that the host is behind", async () => {
    const { machine, open, box } = await setUp(() => ({}));
    const upstream = await serve(machine);
    upstream.server.on("connect", (incoming, socket) => {
      socket.write("HTTP/1.1 200 OK\r\n\r\n");
      socket.once("data", () => socket.end(`HTTP/1.0 200 OK\r\n\r\nvia ${incoming.url}`));
    });
    machine.env.HTTPS_PROXY = `http://127.0.0.1:${upstream.port}`;
    const network = await open(["shop.invalid"]).grant(request());
    expect((await box.sh("curl -sSp http://shop.invalid:443/", { network })).stdout).toBe("via shop.invalid:443");
  });

  test("comes back when it or its supervisor is killed, and ends with the last grant", async () => {
    const { machine, open, get, pids } = await setUp();
    const egress = open(["localhost"]);
    const network = await egress.grant(request());
    expect(await get(network)).toBe("hello");
    process.kill(pids()[0], "SIGKILL");
    expect(await get(network)).toBe("hello");
    process.kill(Number(readFileSync(join(machine.stateDir, "egress/supervisor.pid"), "utf8")), "SIGKILL");
    await expect.poll(pids).toHaveLength(3);
    expect(await get(network)).toBe("hello");
    await egress.revoke("eng-1");
    await expect.poll(() => pids().some(isRunning)).toBe(false);
  });

  test("works under a long state directory, and ends when that is deleted", async () => {
    const { machine, open, get } = await setUp();
    machine.env.XDG_STATE_HOME = join(machine.root, "long".repeat(40));
    expect(await get(await open(["localhost"]).grant(request()))).toBe("hello");
    const log = readFileSync(join(machine.env.XDG_STATE_HOME, "groundcrew/egress/proxy.log"), "utf8");
    rmSync(machine.env.XDG_STATE_HOME, { recursive: true });
    await expect.poll(() => isRunning(Number(/pid=(\d+)/.exec(log)[1]))).toBe(false);
  });

  test("forwards the run's ports to whichever sandbox listens, and follows no link", async () => {
    const { machine, open, box } = await setUp();
    const network = await open().grant(request());
    const decoy = await serve(machine, { path: join(machine.root, "decoy.sock") });
    let decoyConnections = 0;
    decoy.server.on("connection", () => decoyConnections++);
    symlinkSync(join(machine.root, "decoy.sock"), join(network.directory, "in/0"));
    const running = ["127.0.0.1", "::"].map((address, index) =>
      box.sh(
        `node -e 'require("http").createServer((_, r) => r.end("dev ${index}", process.exit)).listen(${network.ports.first + index}, "${address}")'`,
        { network },
      ),
    );
    for (const index of [0, 1]) {
      await expect.poll(() => textOnPort(network.ports.first + index)).toBe(`dev ${index}`);
    }
    await Promise.all(running);
    expect(decoyConnections).toBe(0);
  });
});

test("a Safehouse sandbox reaches the proxy on the port after its block", async () => {
  const machine = useMachine();
  installSafehouse(machine);
  const { port } = await serve(machine);
  const host = { ...machine.host(), platform: "darwin" as const };
  const network = await openEgress(host, { allowHosts: [], env: machine.env }).grant(request());
  const { sh } = await sandboxOn(machine, { kind: "auto" }, host);
  const { stdout } = await sh(`curl -sS --noproxy '' http://localhost:${port}/`, { network });
  expect(stdout).toMatch(`port not allowed: ${port}\n`);
});

test("check names a bad rule's file and line, and a missing list stops a grant", async () => {
  const machine = useMachine();
  const file = writeFile(join(machine.home, "hosts"), "\uFEFFexample.com\r\n\r\nhttps://example.org\r\n");
  const egress = openEgress(machine.host(), {
    allowHosts: [],
    env: { ...machine.env, CLEARANCE_ALLOW_HOSTS_FILES: file },
  });
  expect(await egress.check()).toMatchObject([
    { result: "warn", detail: `${file}:3: "https://example.org" is not a host or *.domain` },
    { result: "pass" },
  ]);
  rmSync(file);
  await expect(egress.grant(request())).rejects.toThrow(`Could not read the allow-list ${file}`);
});
