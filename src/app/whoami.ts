import type { Crew } from "../engine/crew.ts";
import { localHost, TRACKERS, trackerKind } from "../wiring.ts";
import { gitIdentity } from "./doctor/git.ts";

/** The trackers that crew logs in to. */
export const ACCOUNT_TRACKERS = TRACKERS.filter(({ secrets }) => secrets.length > 0);

/** Who crew acts as. `facts` has a key for each tracker with accounts, null unless it is the configured one. */
export async function whoAmI({ config, machine }: Crew): Promise<{ facts: object; rows: string[][] }> {
  const { kind, options } = config.source;
  const tracker = await trackerKind(kind).setup();
  const [{ account, rows }, git] = await Promise.all([
    tracker.whoami({ options, env: process.env }),
    gitIdentity(localHost(), process.cwd()),
  ]);
  const accounts = ACCOUNT_TRACKERS.map((each) => [each.kind, each.kind === kind ? account : null]);
  return {
    facts: { tracker: kind, ...Object.fromEntries(accounts), git: git ?? null, machine },
    rows: [...rows, ["Git", git ?? "no identity is set"], ["Machine", machine]],
  };
}
