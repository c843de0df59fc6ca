import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { expect, test } from "vitest";
import { isPortFree } from "../../src/os/resources.ts";
import { NO_FINDINGS, turn } from "../support/delivery-rig.ts";
import { writeFile } from "../support/machine.ts";
import { installSafehouse } from "../support/stand-ins/safehouse.ts";
import { useRig } from "../support/use-rig.ts";

const REDIS = `services:
  cache: redis-server --port $PORT --bind 127.0.0.1 --dir $CREW_SERVICE_DIR
gates:
  test: test "$(redis-cli -p $CREW_CACHE_PORT incr count)" = 1
`;

test.each(["auto", "none"])("agent, gates and tester each have a Redis that ends with them (%s)", async (kind) => {
  const config = { sandbox: { kind }, team: { tester: { agent: "tester" } } };
  const rig = await useRig({ files: { ".crew.yaml": REDIS }, config });
  const id = rig.addTicket();
  const count = (name: string) =>
    `echo $CREW_CACHE_PORT $(redis-cli -p $CREW_CACHE_PORT incr count) >${rig.probe}/${name}`;
  rig.script(id, [`${count("agent")}; ${turn()}`]);
  rig.script(id, [`${count("tester")}; ${NO_FINDINGS}`], "tester");
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("in-review");
  expect([rig.probed("agent"), rig.probed("tester")]).toEqual(Array(2).fill(expect.stringMatching(/^\d+ 1$/)));
  expect(rig.record(id).checking.rounds).toMatchObject([{ outcome: "passed" }]);
  expect(rig.prompts(id)[0]).toContain("cache: port $CREW_CACHE_PORT");
  if (kind === "none") expect(await isPortFree(Number.parseInt(rig.probed("tester"), 10))).toBe(true);
});

test("Safehouse opens the ports of services and those that the config names", async () => {
  const files = { ".crew.yaml": "services:\n  db:\n    command: exit 1\n    port: 25433\n" };
  const rig = await useRig({ files, config: { sandbox: { kind: "safehouse", hostPorts: [25434] } } });
  const safehouse = installSafehouse(rig.machine);
  rig.addTicket();
  await rig.crew("run");
  const profiles = () =>
    safehouse
      .calls()
      .map(({ profile }) => profile)
      .join();
  await expect.poll(profiles).toMatch(/allow network-outbound .*:25434"[^;]*allow network-outbound .*:25433"/);
});

test("a service that does not come up is named, with its last words", async () => {
  const files = { ".crew.yaml": "services:\n  db:\n    command: echo no such folder; exit 3\n    port: 25432\n" };
  const rig = await useRig({ files, config: { orchestrator: { retries: 0 } } });
  const id = rig.addTicket();
  rig.watch();
  await expect.poll(() => rig.state(id)).toBe("failed");
  await expect
    .poll(() => rig.record(id).reason)
    .toContain("the service db ended with code 3 before it was up: no such folder");
});

test.runIf(process.platform === "linux")(
  "a sandbox has the named host port, the user's package settings and a browser",
  async () => {
    const rig = await useRig();
    const { machine, probe } = rig;
    const [open, closed] = await Promise.all(
      [0, 1].map(async () => {
        const server = createServer((socket) => socket.end("hello\n")).listen(0, "127.0.0.1");
        machine.onDispose(() => server.close());
        await once(server, "listening");
        return (server.address() as AddressInfo).port;
      }),
    );
    rig.configure({ sandbox: { hostPorts: [open] } });
    writeFile(`${machine.home}/.npmrc`, "ignore-scripts=true\n");
    writeFile(`${machine.home}/.config/go/env`, "GOFLAGS=-mod=mod\nGOAUTH=secret\n");
    Object.assign(machine.env, { npm_config_legacy_peer_deps: "true", COREPACK_ENABLE_STRICT: "0" });
    const id = rig.addTicket();
    rig.script(id, [
      `{ for port in ${open} ${closed}; do socat -u TCP:127.0.0.1:$port - 2>/dev/null || echo refused; done
      npm config get ignore-scripts legacy-peer-deps; echo $COREPACK_ENABLE_STRICT; cat ~/.config/go/env
      node -e 'for (const code of ["UNDICI-EHPA", "OTHER"]) process.emitWarning("w", { code })' 2>&1 | grep -o '\\[.*\\]'
      chromium --headless --no-sandbox --dump-dom 'data:text/html,<script>document.write(6*7)</script>' 2>/dev/null | grep -o 42
    } >${probe}/tmp; mv ${probe}/tmp ${probe}/seen`,
    ]);
    await rig.crew("run");
    await expect.poll(() => rig.probed("seen"), { timeout: 60_000 }).toBeDefined();
    const settings = ["ignore-scripts=true", "legacy-peer-deps=true", "0", "GOFLAGS=-mod=mod"];
    expect(rig.probed("seen").split("\n")).toEqual(["hello", "refused", ...settings, "[OTHER]", "42"]);
    expect(rig.prompts(id)[0]).toContain("--no-sandbox");
  },
);
