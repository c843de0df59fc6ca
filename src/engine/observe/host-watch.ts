import { isDeepStrictEqual } from "node:util";
import { isLaunched, type Run } from "../../domain/run.ts";
import { isAtRest } from "../../domain/runner.ts";
import type { Site } from "../../domain/site.ts";
import { shownState } from "../../domain/state.ts";
import type { RunObservation } from "../../domain/world.ts";
import type { Crew } from "../crew.ts";
import { listTerminals, observeHost } from "./host.ts";
import { Poll } from "./poll.ts";
import { Rest } from "./rest.ts";

export const HOST_INTERVAL_MS = 500;
const HOST_RETRY_MS = 5000;
const LISTING_INTERVAL_MS = 2000;
const TRUST_OPENED_MS = 1000;
/** Each look wakes a runner that sleeps, and it is paid for while it is awake. */
const ASLEEP_INTERVAL_MS = 10 * 60_000;
/** In a row, of a runner that had answered: a link that drops for a moment does not make it a dead one. */
const FORGIVEN_FAILURES = 3;

type Observations = Map<string, RunObservation>;

/** A launch or a typed message is about to show its outcome, so it is looked at often: the younger, the more. */
export function eagerIntervalMs({ attempt: { launch, messages } }: Run, now: number): number | undefined {
  const opening = launch?.phase === "opening" || launch?.phase === "installing";
  const since = opening ? launch.at : messages.find((message) => message.state === "sent" && !message.launch)?.at;
  return since === undefined ? undefined : Math.min(Math.max((now - since) / 5, 10), HOST_INTERVAL_MS);
}

function isIdle({ state, attempt: { messages } }: Run): boolean {
  return (
    isAtRest(shownState(state)) && !messages.some((message) => message.state === "queued" || message.state === "sent")
  );
}

/** One host's side of the world. Only the runs that are due are looked at; the others keep their last observation. */
export class HostWatch {
  readonly poll: Poll<Observations>;
  private readonly crew: Crew;
  private readonly name: string;
  /** A terminal that was opened after `since` is this process's own. */
  private readonly options: { watching: boolean; since: number; onChange(): void };
  /** For a host that can tell of changes to its files. */
  private rest: Rest | undefined;
  private polledAt = 0;
  private sweptAt = 0;
  private hasAnswered = false;
  private site: Site | undefined;

  constructor(crew: Crew, name: string, options: HostWatch["options"], onSettled: (poll: Poll<Observations>) => void) {
    this.crew = crew;
    this.name = name;
    this.options = options;
    this.poll = new Poll(onSettled);
  }

  /** Undefined while that is not known. */
  get answers(): boolean | undefined {
    const { settledAt, failures } = this.poll;
    if (settledAt === undefined || this.isDoubted) return undefined;
    if (failures === 0) return true;
    return this.options.watching && this.hasAnswered && failures <= FORGIVEN_FAILURES ? undefined : false;
  }

  askIfDue(runs: readonly Run[], now: number): void {
    const { poll, rest } = this;
    const { watching } = this.options;
    const age = poll.age(now);
    if (poll.pending || (poll.failures > 0 && (!watching || age < HOST_RETRY_MS))) return;
    const asleep = this.site?.capabilities.sleeps && runs.every(isIdle);
    const beatOf = (time: number): number => Math.floor(time / (asleep ? ASLEEP_INTERVAL_MS : HOST_INTERVAL_MS));
    const polling = watching && beatOf(now) !== beatOf(this.polledAt);
    const doubted = runs.length === 0 && this.isDoubted;
    const sweeping = rest !== undefined && now - this.sweptAt >= LISTING_INTERVAL_MS;
    const due = runs.filter(
      (run) =>
        poll.value?.get(run.name)?.revision !== run.revision ||
        (polling && !rest?.has(run.name)) ||
        age >= (eagerIntervalMs(run, now) ?? Number.POSITIVE_INFINITY),
    );
    if (due.length === 0 && !sweeping && !doubted && poll.value !== undefined) return;
    if (polling && due.length > 0) this.polledAt = now;
    if (sweeping) this.sweptAt = now;
    poll.ask(() => this.observe(runs, due, sweeping, now));
  }

  /** Stops watching files. */
  close(): void {
    this.rest?.keepOnly([]);
  }

  /** A runner that nothing has asked since its link closed may have gone meanwhile. */
  private get isDoubted(): boolean {
    return this.options.watching && this.poll.failures === 0 && this.site?.isLinked() === false;
  }

  private async observe(runs: readonly Run[], due: Run[], sweeping: boolean, now: number): Promise<Observations> {
    const site = await this.crew.site(this.name);
    this.site = site;
    const { watching, since, onChange } = this.options;
    if (watching && site.capabilities.watchesFiles) this.rest ??= new Rest(site.host.stateDir, onChange);
    const { rest, poll } = this;
    if (!site.isLinked()) await site.host.read("/", { limit: 0 });
    const names = new Set(due.map(({ name }) => name));
    rest?.keepOnly(runs);
    if (rest && sweeping) {
      const listing = runs.some(isLaunched) ? await listTerminals(site, now - HOST_INTERVAL_MS) : undefined;
      for (const name of rest.sweep(runs, listing, now)) names.add(name);
    }
    const looked = runs.filter(({ name }) => names.has(name));
    const fresh = await observeHost(site, looked, {
      listedAfter: now - LISTING_INTERVAL_MS,
      trustOpenedAfter: Math.max(since, now - TRUST_OPENED_MS),
    });
    this.hasAnswered = true;
    const observations: Observations = new Map();
    for (const { name } of runs) {
      const last = poll.value?.get(name);
      // One that has not changed stays the same object, which is quick to compare.
      const latest = fresh.has(name) && !isDeepStrictEqual(fresh.get(name), last) ? fresh.get(name) : last;
      if (latest !== last) rest?.wake(name, now);
      if (latest) observations.set(name, latest);
    }
    return observations;
  }
}
