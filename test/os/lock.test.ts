import { once } from "node:events";
import { symlinkSync } from "node:fs";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { tryLock, withLock } from "../../src/os/lock.ts";
import { PROJECT_ROOT } from "../support/machine.ts";
import { useMachine } from "../support/use-machine.ts";

test("a lock excludes other processes, by any path, and dies with its holder", async () => {
  const machine = useMachine();
  const outfile = `${machine.root}/lock.mjs`;
  await build({
    entryPoints: [`${PROJECT_ROOT}/src/os/lock.ts`],
    outfile,
    bundle: true,
    platform: "node",
    format: "esm",
  });
  const hold = `import("${outfile}").then((m) => m.tryLock("${machine.home}/a")).then(console.log); setTimeout(() => {}, 1e5)`;
  const holder = machine.run([process.execPath, "-e", hold]);
  machine.onDispose(() => holder.kill("SIGKILL"));
  await once(holder.stdout, "data");
  symlinkSync(machine.home, `${machine.root}/link`);
  expect(await tryLock(`${machine.root}/link/a`)).toBeUndefined();
  await expect(withLock(`${machine.home}/a`, () => 1, 20)).rejects.toMatchObject({ kind: "unavailable" });
  expect(await withLock(`${machine.home}/b`, () => 1)).toBe(1);

  holder.kill("SIGKILL");
  await holder;
  const release = await tryLock(`${machine.home}/a`);
  expect(release).toBeDefined();
  release?.();
});

test("work under one lock never overlaps, even when some of it throws", async () => {
  const path = `${useMachine().home}/lock`;
  let count = 0;
  async function work() {
    const seen = count;
    await new Promise(setImmediate);
    count = seen + 1;
    if (count % 2 === 0) throw new Error("failed");
  }
  await Promise.allSettled(Array.from({ length: 10 }, () => withLock(path, work)));
  expect(count).toBe(10);
});
