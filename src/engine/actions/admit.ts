import { join } from "node:path";
import PQueue from "p-queue";
import type { ActionOf } from "../../domain/action.ts";
import { holdsSlot, type Run } from "../../domain/run.ts";
import { freePortBlock } from "../../jobs/ports.ts";
import { withLock } from "../../os/lock.ts";
import { firstStart, laterStart, MOVED_BACK } from "../../plan/dispatch.ts";
import { isSlotFree } from "../../plan/slots.ts";
import type { RunHandle } from "../run-handle.ts";
import { commentOn } from "./report.ts";

// Taking turns here keeps the order of the plan, and spares this process from polling its own lock.
const turns = new PQueue({ concurrency: 1 });

function withFreeSlot(
  { crew, name, stored }: RunHandle,
  { slotLimit, host }: { slotLimit: number | undefined; host: string },
  take: (others: Run[]) => Promise<void> | void,
): Promise<"stop" | undefined> {
  return turns.add(() =>
    withLock(join(crew.stateDir, "locks", "slots"), async () => {
      const others = crew.runs.list().runs.filter((run) => run.name !== name);
      if (!(stored && holdsSlot(stored)) && !isSlotFree(others, host, slotLimit, crew.config)) return "stop";
      await take(others);
      return undefined;
    }),
  );
}

export function admit(handle: RunHandle, { patch, slotLimit }: ActionOf<"admit">): Promise<"stop" | undefined> {
  return withFreeSlot(handle, { slotLimit, host: handle.run.host }, () => handle.update(patch));
}

export async function start(handle: RunHandle, action: ActionOf<"start">): Promise<"stop" | undefined> {
  const { crew, name, stored } = handle;
  const outcome = await withFreeSlot(handle, action, async (others) => {
    const now = Date.now();
    if (stored) return handle.update(laterStart(action, stored, now));
    const ports = await freePortBlock(crew.config.orchestrator.ports, others, `${crew.stateDir}/${name}`);
    handle.save(firstStart(action, { name, source: crew.config.source.name, ports }, now));
  });
  if (outcome === "stop") return outcome;
  handle.warn(...action.warnings);
  if (action.despite) handle.event("run.warning", `started as asked, although: ${action.despite}`);
  if (stored?.attempt.started) {
    // The last attempt's comment is already settled, so no more than its wording is lost if this fails.
    commentOn(crew, { ...stored, state: { name: "done", since: Date.now(), reason: MOVED_BACK } }).catch(() => {});
  }
  return undefined;
}
