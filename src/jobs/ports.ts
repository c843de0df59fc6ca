import { createHash } from "node:crypto";
import type { OrchestratorConfig } from "../domain/config.ts";
import { CrewError } from "../domain/errors.ts";
import type { PortBlock } from "../domain/sandbox.ts";
import { isPortFree } from "../os/resources.ts";

const MAX_BLOCKS = 1000;
const LAST_PORT = 65_535;

/**
 * A block that none of the runs has and nothing listens on, with one more port after it for the proxy. The search
 * starts at a place that `seed` picks, so that two crews on one machine seldom reach for the same block.
 */
export async function freePortBlock(
  { first, perRun }: OrchestratorConfig["ports"],
  runs: readonly { ports: PortBlock }[],
  seed: string,
): Promise<PortBlock> {
  const stride = perRun + 1;
  const blocks = Math.min(MAX_BLOCKS, Math.floor((LAST_PORT - first + 1) / stride));
  const start = createHash("sha256").update(seed).digest().readUInt32BE(0);
  for (let step = 0; step < blocks; step += 1) {
    const from = first + ((start + step) % blocks) * stride;
    if (runs.some(({ ports: block }) => from <= block.first + block.count && block.first < from + stride)) continue;
    const free = await Promise.all(Array.from({ length: stride }, (_, offset) => isPortFree(from + offset)));
    if (free.every(Boolean)) return { first: from, count: perRun };
  }
  throw new CrewError(`No block of ${perRun} free ports is left from ${first} up`, {
    remedy: "Clean up finished runs, or change orchestrator.ports.",
  });
}
