import { LOCAL_HOST } from "../domain/host.ts";
import type { ClockReading, Run } from "../domain/run.ts";
import { jumpBetween } from "../os/clock.ts";

/** The same moments, as the clock now tells them. */
function setBack(run: Run, jump: number): Run {
  const moved = (time: number | undefined): number | undefined => time && time + jump;
  const each = <T extends { at: number }>(item: T): T => ({ ...item, at: item.at + jump });
  const { launch, reported, checking } = run;
  return {
    ...run,
    since: run.since + jump,
    retryAt: moved(run.retryAt),
    measuredAt: moved(run.measuredAt),
    standing: run.standing && each(run.standing),
    launch: launch && {
      ...each(launch),
      startedAt: moved(launch.startedAt),
      nudgedAt: moved(launch.nudgedAt),
      wokeAt: moved(launch.wokeAt),
    },
    reported: { ...reported, movedAt: moved(reported.movedAt), notified: moved(reported.notified) },
    messages: run.messages.map(each),
    jobs: run.jobs.map(each),
    checking: { ...checking, rounds: checking.rounds.map(each) },
  };
}

/** Time asleep or switched off counts against no budget or time limit. */
function woken(run: Run, slept: number, wokeAt: number): Run {
  const { launch, state } = run;
  return {
    ...run,
    workedMs: run.workedMs - (state === "working" ? slept : 0),
    launch: launch && { ...launch, wokeAt, at: launch.at + (launch.startedAt === undefined ? slept : 0) },
    messages: run.messages.map((message) =>
      message.state === "sent" ? { ...message, at: message.at + slept } : message,
    ),
  };
}

/** The run with its times following whatever the clock has done since it was written. */
export function afterJumps(run: Run, now: ClockReading): Run {
  const jump = run.clock ? jumpBetween(run.clock, now) : 0;
  if (jump < 0) return { ...setBack(run, jump), clock: now };
  // An agent on a runner works on while this machine sleeps.
  if (jump === 0 || run.host !== LOCAL_HOST) return run;
  return { ...woken(run, jump, (run.clock?.wall ?? 0) + jump), clock: now };
}
