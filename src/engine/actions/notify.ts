import type { ActionOf, Wait } from "../../domain/action.ts";
import { backoffMs } from "../../domain/backoff.ts";
import { CrewError, explain, isTransient } from "../../domain/errors.ts";
import type { Notice, OwedPost } from "../../domain/notice.ts";
import { readyKey } from "../../plan/notices.ts";
import { holdNotice, runNotice } from "../../text/notice.ts";
import type { RunHandle } from "../run-handle.ts";

const FIRST_RETRY_MS = 2000;
const MAX_RETRY_MS = 5 * 60_000;

function noticeOf(handle: RunHandle, hold: Wait | undefined): Notice {
  const { redact } = handle.crew;
  const notice = hold ? holdNotice(hold) : runNotice(handle.run);
  return { ...notice, title: redact(notice.title), message: redact(notice.message) };
}

function owe(handle: RunHandle, hold: Wait | undefined, post: OwedPost | undefined): void {
  if (hold) handle.crew.queue.tellHold(hold.ticket, { code: hold.reason.code, post });
  else handle.update({ reported: { ...handle.attempt.reported, post } });
}

export async function notify(handle: RunHandle, { hold }: ActionOf<"notify">): Promise<void> {
  const { crew } = handle;
  const post = crew.webhook && { at: 0, failures: 0 };
  // Noted first: a command that fails halfway must not ring again and again.
  if (hold) {
    // A ticket with no record has no revision to show that another process has told of it.
    if (crew.queue.toldHolds().get(hold.ticket.id)?.code === hold.reason.code) return;
    owe(handle, hold, post);
  } else {
    const { run, attempt } = handle;
    const ready = readyKey(run) ?? attempt.reported.ready;
    handle.update({ reported: { ...attempt.reported, notified: run.state.since, ready, post } });
  }
  await crew.notify(noticeOf(handle, hold)).catch((error: unknown) => handle.warn(explain(error)));
}

export async function post(handle: RunHandle, { hold }: ActionOf<"post">): Promise<void> {
  const { crew } = handle;
  const owed = (hold ? crew.queue.toldHolds().get(hold.ticket.id) : handle.attempt.reported)?.post;
  if (owed === undefined) return;
  try {
    await crew.webhook?.post(noticeOf(handle, hold), () => owe(handle, hold, undefined));
  } catch (error) {
    if (!isTransient(error)) return handle.warn(explain(error));
    const isLimited = error instanceof CrewError && error.kind === "rate-limited";
    const failures = owed.failures + (isLimited ? 0 : 1);
    const at = error.retryAt ?? Date.now() + backoffMs(failures, FIRST_RETRY_MS, MAX_RETRY_MS);
    owe(handle, hold, { at, failures });
    if (failures === 1 && !isLimited) handle.warn(`the notification will be tried again: ${explain(error)}`);
  }
}

export function forgetHold({ crew, ticket }: RunHandle): void {
  crew.queue.tellHold(ticket, undefined);
}
