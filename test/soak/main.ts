import { deepStrictEqual, ok } from "node:assert";
import buildOnce from "../support/build-once.ts";
import { createMachine } from "../support/machine.ts";
import { NOTHING_WRONG, soak } from "./soak.ts";

const MOST_GROWTH = 1.15;

await buildOnce();
const machine = createMachine();
const seed = Number(process.argv[2] ?? 1);
console.log(`Soaking 200 tickets with 200 faults, seed ${seed}. This takes several minutes.`);
try {
  const result = await soak(machine, { tickets: 200, faults: 200, seed, patienceMs: 30 * 60_000 });
  console.log(JSON.stringify(result, null, 2));
  deepStrictEqual(result.wrong, NOTHING_WRONG);
  ok(result.memoryMegabytes.late <= result.memoryMegabytes.early * MOST_GROWTH, "memory grew");
} finally {
  await machine.dispose();
}
