import "../../scripts/shell-imports.ts";
import { deepStrictEqual, ok } from "node:assert";
import { mkdirSync, rmSync } from "node:fs";
import { execa } from "execa";
import buildOnce from "../support/build-once.ts";
import { createMachine, createRoot } from "../support/machine.ts";
import { NOTHING_WRONG, soak } from "./soak.ts";

const MAX_GROWTH = 1.15;
const DISK_BYTES = 512 * 2 ** 20;

const [seed = 1, tickets = 200, faults = tickets] = process.argv.slice(2).map(Number);
const { SOAK_ROOT: root } = process.env;

if (root === undefined) {
  // Once more, with HOME on a small disk that only the soak sees.
  await buildOnce();
  const SOAK_ROOT = createRoot();
  mkdirSync(`${SOAK_ROOT}/home`);
  const disk = ["--dev-bind", "/", "/", "--size", String(DISK_BYTES), "--tmpfs", `${SOAK_ROOT}/home`];
  const again = await execa("bwrap", [...disk, "npx", "jiti", ...process.argv.slice(1)], {
    env: { SOAK_ROOT },
    stdio: "inherit",
    reject: false,
  });
  rmSync(SOAK_ROOT, { recursive: true, force: true });
  process.exitCode = again.exitCode ?? 1;
} else {
  const machine = createMachine(root);
  console.log(`Soaking ${tickets} tickets with ${faults} faults, seed ${seed}. This takes several minutes.`);
  try {
    const result = await soak(machine, { tickets, faults, seed, patienceMs: tickets * 9000, hasOwnDisk: true });
    console.log(JSON.stringify(result, null, 2));
    deepStrictEqual(result.wrong, NOTHING_WRONG);
    ok(result.memoryMegabytes.late <= result.memoryMegabytes.early * MAX_GROWTH, "memory grew");
  } finally {
    await machine.dispose({ keepRoot: true });
  }
}
