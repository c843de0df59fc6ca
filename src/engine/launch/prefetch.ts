import { LOCAL_HOST } from "../../domain/host.ts";
import { checkoutOf, holdsSlot } from "../../domain/run.ts";
import { requireReady } from "../../jobs/workspace.ts";
import { endingDescendants } from "../../os/processes.ts";
import type { Crew } from "../crew.ts";
import { isInstalled } from "./agent.ts";
import { fetchAhead, isFetching } from "./bases.ts";

const MAX_FETCHED_AHEAD = 3;

/** All the known repositories when they are few, and otherwise those of the latest runs. */
function likelyRepositories({ config, runs: store, queue }: Crew): string[] {
  const { runs } = store.list();
  if (queue.launchesHeld() || runs.filter(holdsSlot).length >= config.orchestrator.maximumInProgress) return [];
  const known = config.workspace.knownRepositories;
  if (known.length <= MAX_FETCHED_AHEAD) return [...known];
  const used = runs.map((run) => checkoutOf(run).repository).filter((repository) => known.includes(repository));
  return [...new Set(used.reverse())].slice(0, MAX_FETCHED_AHEAD);
}

/**
 * Does, while the tracker is being asked, what a launch would otherwise wait for. Failures are left for the launch
 * to report. Gives a function to call once the process has nothing more to do, which ends the fetches nobody needed.
 */
export function prefetch(crew: Crew, hasAnswered: () => boolean): () => Promise<void> {
  const opening = crew.site(LOCAL_HOST).catch(() => undefined);
  opening
    .then((site) => {
      if (site === undefined) return;
      if (!hasAnswered()) for (const repository of likelyRepositories(crew)) fetchAhead(site, repository);
      return Promise.all([requireReady(site), site.agent(crew.config.models.default).then(isInstalled)]);
    })
    .catch(() => {});
  return async () => {
    const site = await opening;
    if (site && isFetching(site)) await site.host.exec(endingDescendants(process.pid));
  };
}
