import type { Source } from "../../domain/config.ts";
import { badInput } from "../../domain/errors.ts";
import type { TrackerKind } from "../../domain/tracker-kind.ts";
import { WITHHELD } from "../../os/withheld.ts";
import { linear } from "./linear/kind.ts";
import { markdown } from "./markdown/kind.ts";

const KINDS = [linear, markdown] as const;

/** The first is the one that `crew init` proposes. */
export const TRACKERS: readonly [TrackerKind, ...TrackerKind[]] = KINDS;

/** The trackers' keys in a config, as a user writes them. */
export type TrackerOptions = {
  [Kind in (typeof KINDS)[number] as Kind["key"]]?: ReturnType<Kind["options"]>["_zod"]["input"];
};

/** Of every tracker, configured or not. */
export const TRACKER_SECRETS = TRACKERS.flatMap(({ secrets }) => secrets);
for (const name of TRACKER_SECRETS) WITHHELD.add(name);

/** The source that a checked config names. */
export function sourceIn(config: Record<string, unknown>): Source | undefined {
  const tracker = TRACKERS.find(({ key }) => config[key] !== undefined);
  if (tracker === undefined) return undefined;
  const { kind, key, describe } = tracker;
  const options = config[key];
  return {
    name: kind,
    kind,
    options,
    identity: kind,
    variables: [],
    secretFiles: [],
    folders: [],
    ...describe(options),
  };
}

export function trackerKind(kind: string): TrackerKind {
  const tracker = TRACKERS.find((each) => each.kind === kind);
  if (tracker) return tracker;
  throw badInput(`There is no tracker named ${kind}`);
}
