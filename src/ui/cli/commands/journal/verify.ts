import { stateDir } from "../../../../os/paths.ts";
import { inert } from "../../../../os/text.ts";
import { describeDamage, type Verification, verifyJournal } from "../../../../store/journal/verify.ts";
import type { Handler } from "../../command.ts";
import { print, toJson } from "./render.ts";

function describe({ entries, compacted, tornBytes, damage }: Verification): string {
  if (damage !== undefined) return `The journal does not verify. ${inert(describeDamage(damage))}`;
  const dropped = compacted === 0 ? "" : `, ${compacted} compacted away`;
  const torn = `\nA crash left an unfinished last line of ${tornBytes} bytes. The next append removes it.`;
  return `The journal is intact: ${entries} ${entries === 1 ? "entry" : "entries"}${dropped}.${tornBytes === 0 ? "" : torn}`;
}

export const verify: Handler<{ json?: boolean }> = async (_, options) => {
  const result = await verifyJournal(stateDir());
  await print(`${options.json ? toJson(result, 2) : describe(result)}\n`);
  return result.ok ? 0 : 1;
};
