import { LOCAL_HOST } from "../domain/host.ts";
import { patched } from "../domain/patch.ts";
import type { ClockReading, Run } from "../domain/run.ts";
import { retryAtOf } from "../domain/state.ts";
import { jumpBetween } from "../os/clock.ts";

/** The same moments, as the clock now tells them. */
function setBack(run: Run, jump: number): Run {
  const moved = (time: number | undefined): number | undefined => time && time + jump;
  const each = <T extends { at: number }>(item: T): T => ({ ...item, at: item.at + jump });
  const { launch, reported, standing, messages, jobs, checking } = run.attempt;
  const retryAt = moved(retryAtOf(run.state));
  const state = { ...run.state, since: run.state.since + jump, ...(retryAt === undefined ? {} : { retryAt }) };
  const launchTimes = {
    startedAt: moved(launch?.startedAt),
    nudgedAt: moved(launch?.nudgedAt),
    usedAt: moved(launch?.usedAt),
    wokeAt: moved(launch?.wokeAt),
  };
  const times = {
    measuredAt: moved(run.measuredAt),
    standing: standing && each(standing),
    launch: launch && { ...each(launch), ...launchTimes },
    reported: { ...reported, movedAt: moved(reported.movedAt), notified: moved(reported.notified) },
    messages: messages.map(each),
    jobs: jobs.map(each),
    rounds: checking.rounds.map(each),
  };
  return patched({ ...run, state }, times, state.since);
}

/** Time asleep or switched off counts against no budget or time limit. */
function woken(run: Run, slept: number, wokeAt: number): Run {
  const { launch, messages } = run.attempt;
  const times = {
    launch: launch && { ...launch, wokeAt, at: launch.at + (launch.startedAt === undefined ? slept : 0) },
    messages: messages.map((message) => (message.state === "sent" ? { ...message, at: message.at + slept } : message)),
  };
  return patched({ ...run, workedMs: run.workedMs - (run.state.name === "working" ? slept : 0) }, times, wokeAt);
}

/** The run with its times following whatever the clock has done since it was written. */
export function afterJumps(run: Run, now: ClockReading): Run {
  const jump = run.clock ? jumpBetween(run.clock, now) : 0;
  if (jump < 0) return { ...setBack(run, jump), clock: now };
  // An agent on a runner works on while this machine sleeps.
  if (jump === 0 || run.host !== LOCAL_HOST) return run;
  return { ...woken(run, jump, (run.clock?.wall ?? 0) + jump), clock: now };
}
