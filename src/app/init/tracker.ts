import { choose, type Dialogue } from "../../domain/dialogue.ts";
import { badInput } from "../../domain/errors.ts";
import type { InitFlag, TrackerAnswers } from "../../domain/tracker-kind.ts";
import { TRACKERS, trackerKind } from "../../wiring.ts";

export type TrackerFlags = { tracker?: string; force?: boolean; [flag: string]: unknown };

export const TRACKER_FLAGS = [
  { flags: "--tracker <kind>", help: "where tickets are", choices: TRACKERS.map(({ kind }) => kind) },
  ...TRACKERS.flatMap(({ init }) => init.flags),
];

/** `--no-store-key` sets `storeKey`. */
function nameOf({ flags }: InitFlag): string {
  return flags.replace(/^--(no-)?| .*/g, "").replace(/-(\w)/g, (_, letter: string) => letter.toUpperCase());
}

export async function askTracker(dialogue: Dialogue, flags: TrackerFlags): Promise<TrackerAnswers> {
  const isGiven = (flag: InitFlag): boolean => !flag.neutral && flags[nameOf(flag)] !== undefined;
  const [given, other] = TRACKERS.filter(({ kind, init }) => kind === flags.tracker || init.flags.some(isGiven));
  if (given && other) {
    const remedy = "Keep the flags of one.";
    throw badInput(`The flags ask for both ${given.title} and ${other.title} tickets`, remedy);
  }
  const question = { message: "Where are your tickets?", flag: "--tracker <kind>", proposal: TRACKERS[0].kind };
  const choices = TRACKERS.map(({ kind, init: { label, hint } }) => ({ value: kind, label, hint }));
  const chosen = trackerKind(await choose(dialogue, given?.kind, question, choices));
  return (await chosen.setup()).interview(dialogue, flags);
}
