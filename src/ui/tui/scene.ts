import type { CrewView, RunView } from "../../app/view.ts";
import type { JournalEntry } from "../../domain/event.ts";

export const PAGES = ["runs", "run", "queue", "events"] as const;
export type Page = (typeof PAGES)[number];

/** What the person is being asked. The run is as it was shown when they pressed the key. */
export type Prompt = { run: RunView } & (
  | { kind: "send" | "reject"; text: string }
  | { kind: "approve"; commit: string }
);

/** What the person has asked of a run. */
export type Order = Prompt | { kind: "pause" | "resume"; run: RunView };

/** All that the live view draws. */
export interface Scene {
  view: CrewView;
  /** Newest first. */
  events: readonly JournalEntry[];
  page: Page;
  /** A run's name, so that the selection stays with it when the order changes. */
  selected?: string;
  /** The first line shown of the page's list. */
  scroll: number;
  prompt?: Prompt;
  /** How the last key went. */
  outcome?: { text: string; failed: boolean };
}

export function selectedRun({ view, selected }: Scene): RunView | undefined {
  return view.runs.find(({ run }) => run === selected);
}

/** Runs that need a person come first. If the selected run is gone, the one now in its place is selected. */
export function setView(scene: Scene, view: CrewView): void {
  const place = scene.view.runs.findIndex(({ run }) => run === scene.selected);
  const runs = view.runs.toSorted((one, other) => Number(other.needsPerson) - Number(one.needsPerson));
  scene.view = { ...view, runs };
  if (selectedRun(scene) === undefined) scene.selected = (runs[Math.max(place, 0)] ?? runs.at(-1))?.run;
}
