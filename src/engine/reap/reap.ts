import PQueue from "p-queue";
import { CrewError } from "../../domain/errors.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { freeStores } from "../../jobs/installs/stores.ts";
import { bytesHeld } from "../../os/disk.ts";
import { tryLock, withLock } from "../../os/lock.ts";
import type { Crew } from "../crew.ts";
import { bulkyLeftovers, expireLeftovers } from "../rescue/expiry.ts";
import { listSpares, removeSpares } from "../spares.ts";
import { clearTraces, deleted, failure, type Leftover } from "./clear.ts";
import { survey } from "./survey.ts";

const RUNS_AT_ONCE = 8;

interface ReapOptions {
  dryRun: boolean;
  all: boolean;
}

function hasRecord(crew: Crew, name: string): boolean {
  const { runs, damaged } = crew.runs.list();
  return [...runs, ...damaged].some((run) => run.name === name);
}

/** A host that does not answer is one more thing that was left. */
async function onEach(hosts: readonly string[], work: (host: string) => Promise<Leftover[]>): Promise<Leftover[]> {
  const found = hosts.map((host) =>
    work(host).catch((error: unknown) => [failure({ kind: "host", host, what: host, bytes: 0 }, error)]),
  );
  return (await Promise.all(found)).flat();
}

async function reapHost(crew: Crew, host: string, options: ReapOptions): Promise<Leftover[]> {
  const site = await crew.site(host);
  const { knownRepositories } = crew.config.workspace;
  const { traces, litter } = await survey(site, knownRepositories);
  const found: Leftover[] = [];
  // Before the worktrees, whose own deletions in the background would sweep it up unmeasured.
  for (const path of litter) {
    const leftover = { kind: "litter", host, what: path, bytes: await bytesHeld(site.host, [path]) } as const;
    found.push(await deleted(site, leftover, [path], options.dryRun));
  }

  const orphans = [...traces.values()].filter(({ name }) => !hasRecord(crew, name));
  const cleared = await new PQueue({ concurrency: RUNS_AT_ONCE }).addAll(
    orphans.map((orphan) => async (): Promise<Leftover[]> => {
      // Crews on two machines may share an account on a runner, and each sees only its own records.
      if (host !== LOCAL_HOST && !options.all && (await crew.journal.recent(1, { run: orphan.name })).length === 0) {
        const leftBecause = "it may belong to a crew on another machine. If not, `crew reap --all` takes it.";
        return [{ kind: "working files", host, what: orphan.name, bytes: 0, leftBecause }];
      }
      // Whoever is starting a run, or working under a name with no record, holds this lock.
      const release = await tryLock(crew.runs.lockPath(orphan.name));
      if (release === undefined) return [];
      try {
        const keepDir = crew.runs.keepDir({ name: orphan.name, createdAt: Date.now() });
        return hasRecord(crew, orphan.name) ? [] : await clearTraces(crew, site, orphan, { ...options, keepDir });
      } finally {
        release();
      }
    }),
  );
  const stores = (await freeStores(site.host, options.dryRun)).map(
    ({ path, bytes }) => ({ kind: "shared install", host, what: path, bytes }) as const,
  );
  return [...found, ...cleared.flat(), ...stores];
}

async function reapExpired(crew: Crew, { dryRun }: ReapOptions): Promise<Leftover[]> {
  const due = bulkyLeftovers(crew).filter(({ expiresAt }) => expiresAt <= Date.now());
  const taken = dryRun ? due : await expireLeftovers(crew);
  return due.map(({ directory, bytes }) => {
    const leftover = { kind: "expired files", host: LOCAL_HOST, what: directory, bytes } as const;
    return taken.some((each) => each.directory === directory) ? leftover : failure(leftover, "they were not deleted");
  });
}

/** Takes whatever crew made and no run owns, saving work as a cleanup does. */
export async function reapLeftovers(crew: Crew, hosts: readonly string[], options: ReapOptions): Promise<Leftover[]> {
  const found = await onEach(hosts, (host) => reapHost(crew, host, options));
  const spares = await onEach([LOCAL_HOST], async (host) => {
    const taken = await (options.dryRun ? listSpares : removeSpares)(crew);
    return taken.map(({ path, bytes }) => ({ kind: "spare", host, what: path, bytes }));
  });
  return [...found, ...spares, ...(await reapExpired(crew, options))];
}

/** Cleans up after a run whose record cannot say where it is, by looking wherever it could be. */
export function clearDamaged(crew: Crew, hosts: readonly string[], name: string): Promise<Leftover[]> {
  return withLock(crew.runs.lockPath(name), async () => {
    const kept = { name, createdAt: Date.now() };
    const options = { dryRun: false, all: true, keepDir: crew.runs.keepDir(kept) };
    const found = await onEach(hosts, async (host) => {
      const site = await crew.site(host);
      const traces = (await survey(site, crew.config.workspace.knownRepositories)).traces.get(name);
      return traces === undefined ? [] : clearTraces(crew, site, traces, options);
    });
    // A run is on one host, so once it has been found, the silence of another does not matter.
    const wasFound = found.some(({ kind }) => kind === "worktree");
    const left = found.filter(({ kind, leftBecause }) => leftBecause !== undefined && !(kind === "host" && wasFound));
    if (left.length > 0) {
      throw new CrewError(
        `Left in place: ${left.map(({ what, leftBecause }) => `${what}: ${leftBecause}`).join("\n")}`,
      );
    }
    crew.runs.archive(kept);
    return found.filter(({ kind }) => kind !== "host");
  });
}
