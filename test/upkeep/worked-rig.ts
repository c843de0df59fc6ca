import { expect } from "vitest";
import type { Rig, RigOptions } from "../support/crew-rig.ts";
import { useRig } from "../support/use-rig.ts";

export const useUpkeepRig = (options: RigOptions = {}) =>
  useRig({ ...options, files: { "README.md": "# shop\n", ".gitignore": ".env\nnode_modules\n", ...options.files } });

/** A ticket whose agent has played the turn, and stays. */
export async function worked(rig: Rig, turn: string, id = rig.addTicket()) {
  const done = `worked-${id}-${rig.prompts(id).length}`;
  rig.script(id, [`${turn}; touch ${rig.probe}/${done}`]);
  await rig.crew("setup", id);
  await expect.poll(() => rig.probed(done)).toBe("");
  return id;
}
