import type { Action, ActionOf } from "../../domain/action.ts";
import type { RunHandle } from "../run-handle.ts";
import { admit, start } from "./admit.ts";
import { catchUp } from "./catch-up.ts";
import { archive, cleanup, rollBackStart } from "./cleanup.ts";
import { copyOutput } from "./copy-output.ts";
import { deliver } from "./deliver.ts";
import { halt } from "./halt.ts";
import { handOver, tellEdit } from "./heed-ticket.ts";
import { closeIdle } from "./idle.ts";
import { inspect } from "./inspect.ts";
import { endJob, startJob } from "./jobs.ts";
import { measure } from "./measure.ts";
import { forgetHold, notify, post } from "./notify.ts";
import { prepare } from "./prepare.ts";
import { publish } from "./publish.ts";
import { relay } from "./relay.ts";
import { comment, label, link, move, noteHold, postAnswer, postQuestion, reopenWindow } from "./report.ts";
import { sync } from "./sync.ts";
import { markReady, reply, rerun } from "./tend.ts";

type Performers = { [Type in Action["type"]]: (handle: RunHandle, action: ActionOf<Type>) => unknown };

const PERFORMERS: Performers = {
  start,
  admit,
  prepare,
  change: (handle, { patch, actor }) => handle.update(patch, actor),
  halt,
  "close-idle": closeIdle,
  sync,
  measure,
  "copy-output": copyOutput,
  deliver,
  "tell-edit": tellEdit,
  obey: ({ crew, run }, action) => crew.obey(run, action),
  "hand-over": handOver,
  inspect,
  "catch-up": async (handle, { head }) => {
    await catchUp(handle);
    if (head !== undefined) handle.update({ lookedAtHead: head });
  },
  "start-job": startJob,
  "end-job": endJob,
  publish,
  relay,
  reply,
  rerun,
  "mark-ready": markReady,
  "roll-back-start": rollBackStart,
  cleanup,
  archive,
  move,
  comment,
  "post-question": postQuestion,
  "post-answer": postAnswer,
  link,
  label,
  "reopen-window": reopenWindow,
  notify,
  post,
  "forget-hold": forgetHold,
  "note-hold": noteHold,
};

/** False when the run's later actions no longer apply. */
export async function perform<Type extends Action["type"]>(
  handle: RunHandle,
  action: ActionOf<Type>,
): Promise<boolean> {
  return (await PERFORMERS[action.type as Type](handle, action)) !== "stop";
}
