import type { Checkout } from "../../domain/checkout.ts";
import { badInput, CrewError } from "../../domain/errors.ts";
import type { Site } from "../../domain/site.ts";
import type { Base } from "../../domain/worktree.ts";

const FRESH_FOR_MS = 10_000;
/** A fetch begun this long before the tracker's answer could lack a merge that the answer already tells of. */
const MAX_HEAD_START_MS = 2000;

interface Fetch {
  startedAt: number;
  endedAt: number | undefined;
  /** False for one that was begun ahead, until a launch asks for it. */
  wanted: boolean;
  base: Promise<Base>;
}

const fetches = new WeakMap<Site, Map<string, Fetch>>();

function fetchesOn(site: Site): Map<string, Fetch> {
  const byRepository = fetches.get(site) ?? new Map<string, Fetch>();
  fetches.set(site, byRepository);
  return byRepository;
}

type Wanted = Pick<Checkout, "repository" | "wantedBase">;

function keyOf({ repository, wantedBase }: Wanted): string {
  return wantedBase === undefined ? repository : `${repository} ${wantedBase}`;
}

function fetchWanted(site: Site, { repository, wantedBase }: Wanted): Promise<Base> {
  return site.worktrees.fetchBase(repository, wantedBase).catch((error: unknown) => {
    // git's own remedy is about the config, which did not choose this branch.
    if (!(error instanceof CrewError) || !error.message.endsWith(`has no branch ${wantedBase}`)) throw error;
    const remedy = "Push that branch, or name another in a `Base:` line, in the ticket or in a reply.";
    throw badInput(`${repository} has no branch ${wantedBase}, which the ticket names as its base`, remedy, error);
  });
}

function begin(site: Site, wanted: Wanted): Fetch {
  const last = fetchesOn(site).get(keyOf(wanted));
  const fetchNow = (): Promise<Base> => fetchWanted(site, wanted);
  // Asked for while an older fetch is under way, it would be given that one's answer.
  const base = last !== undefined && last.endedAt === undefined ? last.base.then(fetchNow, fetchNow) : fetchNow();
  return note(site, wanted, base, Date.now());
}

function note(site: Site, wanted: Wanted, base: Promise<Base>, startedAt: number): Fetch {
  const fetch: Fetch = { startedAt, endedAt: undefined, wanted: false, base };
  const ended = (): void => {
    fetch.endedAt = Date.now();
  };
  base.then(ended, ended);
  fetchesOn(site).set(keyOf(wanted), fetch);
  return fetch;
}

function isFresh({ startedAt, endedAt, wanted }: Fetch, notBefore: number): boolean {
  const now = Date.now();
  // One that is yet to start shows that the clock was set back.
  if (startedAt < notBefore || startedAt > now) return false;
  return wanted ? now - (endedAt ?? now) < FRESH_FOR_MS : now - startedAt < MAX_HEAD_START_MS;
}

/** A checkout's base, from a fetch begun after `notBefore`, so that the tickets of one pass share one. */
export function freshBase(site: Site, checkout: Wanted, notBefore: number): Promise<Base> {
  const last = fetchesOn(site).get(keyOf(checkout));
  const fetch = last && isFresh(last, notBefore) ? last : begin(site, checkout);
  fetch.wanted = true;
  return fetch.base;
}

/** Takes up a fetch that was begun ahead, which a launch may be about to ask for. */
export function adoptFetch(site: Site, begun: { repository: string; base: Promise<Base>; startedAt: number }): void {
  note(site, begun, begun.base, begun.startedAt);
}

export function isFetching(site: Site): boolean {
  return [...fetchesOn(site).values()].some(({ endedAt }) => endedAt === undefined);
}
