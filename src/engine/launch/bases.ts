import type { Site } from "../../model/site.ts";
import type { Base } from "../../model/worktree.ts";

const FRESH_FOR_MS = 10_000;

interface Fetch {
  startedAt: number;
  endedAt: number | undefined;
  base: Promise<Base>;
}

const fetches = new WeakMap<Site, Map<string, Fetch>>();

/** The repository's base, from a fetch begun after `notBefore`, so that the tickets of one pass share one. */
export function freshBase(site: Site, repository: string, notBefore: number): Promise<Base> {
  const byRepository = fetches.get(site) ?? new Map<string, Fetch>();
  fetches.set(site, byRepository);
  const last = byRepository.get(repository);
  const now = Date.now();
  if (last && last.startedAt >= notBefore && now - (last.endedAt ?? now) < FRESH_FOR_MS) return last.base;

  // Asked for while an older fetch is under way, it would be given that one's answer.
  const before = last !== undefined && last.endedAt === undefined ? last.base.catch(() => {}) : Promise.resolve();
  const fetch: Fetch = {
    startedAt: now,
    endedAt: undefined,
    base: before.then(() => site.worktrees.fetchBase(repository)),
  };
  const ended = (): void => {
    fetch.endedAt = Date.now();
  };
  fetch.base.then(ended, ended);
  byRepository.set(repository, fetch);
  return fetch.base;
}
