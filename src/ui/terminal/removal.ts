import type { Removal } from "../../domain/worktree.ts";
import { describeKept } from "../../text/kept-files.ts";

/** What a cleanup saved, as headings with their texts. */
export function removalBlocks(removal: Removal | undefined): [string, string | undefined][] {
  return [
    ["Saved work", removal?.saved.map(({ what, ref, restore }) => `${what}: ${ref}\n  ${restore}`).join("\n")],
    ["Ignored files that were not kept", removal?.notKept],
    ["Kept files", removal && describeKept(removal).join("\n")],
  ];
}
