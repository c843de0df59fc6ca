import { once } from "node:events";
import { type AddressInfo, createServer } from "node:net";
import { totalmem } from "node:os";
import { expect, test } from "vitest";
import { freeDiskMegabytes, freeMemoryMegabytes, isPortFree, linuxAvailableMemory } from "../../src/os/resources.ts";
import { writeFile } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("measures this machine, for a directory that is not there yet", async () => {
  const [memoryMegabytes, diskMegabytes] = [
    await freeMemoryMegabytes(),
    freeDiskMegabytes(`${useMachine().root}/not/yet`),
  ];
  expect(Math.min(memoryMegabytes, diskMegabytes)).toBeGreaterThan(0);
  expect(memoryMegabytes).toBeLessThan(totalmem() / 2 ** 20);
});

test.each([
  ["0::/a/b", { "a/b/memory.max": "max" }, 8192],
  ["0::/a/b", { "a/memory.max": "900", "a/memory.current": "800", "a/memory.stat": "anon 5\ninactive_file 50" }, 150],
  ["4:memory:/hidden", { "memory/memory.limit_in_bytes": "900", "memory/memory.usage_in_bytes": "700" }, 200],
])("available memory in cgroup %s with %j", (membership, files, bytes) => {
  const { root } = useMachine();
  writeFile(`${root}/proc/meminfo`, "MemFree: 1 kB\nMemAvailable: 8 kB\n");
  writeFile(`${root}/proc/self/cgroup`, `${membership}\n`);
  for (const [name, content] of Object.entries(files)) writeFile(`${root}/sys/fs/cgroup/${name}`, `${content}\n`);
  expect(linuxAvailableMemory(root)).toBe(bytes);
});

test("a port is free only once its listener has gone", async () => {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address() as AddressInfo;
  expect(await isPortFree(port)).toBe(false);
  await once(server.close(), "close");
  expect(await isPortFree(port)).toBe(true);
});
