import { LOCAL_HOST } from "../../domain/host.ts";
import { checkoutOf, holdsSlot } from "../../domain/run.ts";
import { fetchBase } from "../../git/fetch-base.ts";
import { requireReady } from "../../jobs/workspace.ts";
import { endingDescendants } from "../../os/processes.ts";
import { type Crew, cloneOf } from "../crew.ts";
import { isInstalled } from "./agent.ts";
import { adoptFetch, isFetching } from "./bases.ts";

const MAX_FETCHED_AHEAD = 3;
const REQUEST_LEAVES_MS = 1;

/** All the known repositories when they are few, and otherwise those of the latest runs. */
function likelyRepositories({ config, runs: store, queue }: Crew): string[] {
  const { runs } = store.list();
  if (queue.launchesHeld() || runs.filter(holdsSlot).length >= config.orchestrator.maximumInProgress) return [];
  const known = config.workspace.knownRepositories;
  if (known.length <= MAX_FETCHED_AHEAD) return [...known];
  const used = runs.map((run) => checkoutOf(run).repository).filter((repository) => known.includes(repository));
  return [...new Set(used.reverse())].slice(0, MAX_FETCHED_AHEAD);
}

/** Gives a function that says whether a fetch is still under way. */
function getReady(crew: Crew): () => Promise<boolean> {
  const { host, config } = crew;
  // A fetch takes longest, and needs no sandbox, so it does not wait for the site.
  const begun = likelyRepositories(crew).map((repository) => {
    const base = fetchBase(host, config.git, cloneOf(crew, repository));
    base.catch(() => {});
    return { repository, base, startedAt: Date.now() };
  });
  const opening = crew.site(LOCAL_HOST).catch(() => undefined);
  opening
    .then((site) => {
      if (site === undefined) return;
      for (const fetch of begun) adoptFetch(site, fetch);
      const agent = site.agent(config.models.default).then(isInstalled);
      return Promise.all([requireReady(site), agent, import("../actions/perform.ts")]);
    })
    .catch(() => {});
  return () => opening.then((site) => (site ? isFetching(site) : begun.length > 0));
}

/**
 * Does, while the tracker is being asked, what a launch would otherwise wait for. Failures are left for the launch
 * to report. Gives a function to call once the process has nothing more to do, which ends the fetches nobody needed.
 */
export function prefetch(crew: Crew, hasAnswered: () => boolean): () => Promise<void> {
  let isUnderWay: (() => Promise<boolean>) | undefined;
  // Starting a process holds this one up, so the tracker's request leaves first.
  let timer: NodeJS.Timeout | undefined;
  const turn = setImmediate(() => {
    timer = setTimeout(() => {
      if (!hasAnswered()) isUnderWay = getReady(crew);
    }, REQUEST_LEAVES_MS);
  });
  return async () => {
    clearImmediate(turn);
    clearTimeout(timer);
    if (await isUnderWay?.()) await crew.host.exec(endingDescendants(process.pid));
  };
}
