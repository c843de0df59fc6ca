import type { ActionOf } from "../../domain/action.ts";
import { withLaunch } from "../../plan/changes.ts";
import { keepOutput } from "../output.ts";
import type { RunHandle } from "../run-handle.ts";

export async function copyOutput(handle: RunHandle, { activeAt }: ActionOf<"copy-output">): Promise<void> {
  await keepOutput(handle.crew, await handle.site(), handle.run);
  handle.update(withLaunch(handle.run, { copied: { at: Date.now(), activeAt } }));
}
