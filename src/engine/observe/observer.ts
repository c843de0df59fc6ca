import { type FSWatcher, watch } from "node:fs";
import { join } from "node:path";
import type { Needs, Policy } from "../../domain/action.ts";
import { explain } from "../../domain/errors.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import { checkoutOf, deliveryOf, isIn, isMerged, type Run } from "../../domain/run.ts";
import type { Reach } from "../../domain/tracker.ts";
import type { AgentObservation, Resources, World } from "../../domain/world.ts";
import { whyDiskIsFull, whyDiskIsLow } from "../../plan/disks.ts";
import { mayWantSlot } from "../../plan/slots.ts";
import type { Crew } from "../crew.ts";
import { isInstalled } from "../launch/agent.ts";
import { eagerIntervalMs, HOST_INTERVAL_MS, HostWatch } from "./host-watch.ts";
import { Poll } from "./poll.ts";
import { observeOwnResources, observeRunnerResources } from "./resources.ts";
import { SourceWatch } from "./source-watch.ts";

const AGENT_INTERVAL_MS = 60_000;
const OWN_RESOURCES_INTERVAL_MS = 2000;
const RUNNER_RESOURCES_INTERVAL_MS = 30_000;

export interface ObserverOptions {
  /** False leaves the source and the forge unasked, and so unknown. */
  tracker: boolean;
  /** Something has answered, or may have changed. */
  onChange(): void;
  /** Called when something stops answering, or fails in a new way. */
  onProblem(problem: string): void;
}

/** Reads the world and changes nothing. `look` gives what is known now, and asks whatever is due. */
export class Observer {
  readonly source: SourceWatch;
  private readonly crew: Crew;
  private readonly policy: Policy;
  private readonly options: ObserverOptions;
  private readonly createdAt = Date.now();
  private readonly hosts = new Map<string, HostWatch>();
  private readonly agents = new Map<string, Poll<AgentObservation>>();
  private readonly ownResources: Poll<Resources>;
  private readonly runnerResources = new Map<string, Poll<Resources>>();
  private readonly pullRequests: Poll<Map<string, PullRequest>>;
  private readonly lastProblems = new Map<object, string>();
  private records: FSWatcher | undefined;

  constructor(crew: Crew, policy: Policy, options: ObserverOptions) {
    this.crew = crew;
    this.policy = policy;
    this.options = options;
    this.source = new SourceWatch(crew, policy.only?.ticket, this.settled);
    this.ownResources = new Poll<Resources>((poll) => this.settled(poll, whyDiskIsFull(poll.value?.disks ?? [])));
    this.pullRequests = new Poll<Map<string, PullRequest>>(this.settled);
  }

  get pending(): boolean {
    const hosts = [...this.hosts.values()].map(({ poll }) => poll);
    const own = [this.source.poll, this.ownResources, this.pullRequests];
    return [...own, ...hosts, ...this.agents.values(), ...this.runnerResources.values()].some(({ pending }) => pending);
  }

  problems(): string[] {
    return [...this.lastProblems.values()];
  }

  /** Hosts and the source are polled, so there is always a next look. */
  msToNextLook({ runs, now }: World): number {
    const eager = runs.flatMap((run) => eagerIntervalMs(run, now) ?? []);
    return Math.min(
      HOST_INTERVAL_MS - (now % HOST_INTERVAL_MS),
      this.source.untilProbeMs(now) ?? HOST_INTERVAL_MS,
      ...eager,
    );
  }

  look(busy: ReadonlySet<string>, setbacks: World["setbacks"]): World {
    const { crew, policy } = this;
    const now = Date.now();
    const { runs, damaged, reach } = this.scope();
    const own = runs.filter(({ name }) => (policy.only?.name ?? name) === name);
    if (policy.watching && runs.length > 0) this.watchRecords();
    if (this.options.tracker) {
      this.source.askIfDue(own, now, policy.watching, reach);
      this.askForgeIfDue(own, now);
    }
    this.askForResourcesIfDue(now);
    const observed = own.filter((run) => checkoutOf(run).worktree && !busy.has(run.name));
    for (const host of new Set(observed.map((run) => run.host))) {
      const onHost = observed.filter((run) => run.host === host);
      this.host(host).askIfDue(onHost, now);
    }
    const answered = [...this.hosts].filter(([, { poll }]) => poll.settledAt !== undefined);
    const isMeasuring = (host: string): boolean =>
      this.runnerResources.has(host) && !this.runnerResources.get(host)?.settledAt;
    const fresh = [...this.agents].filter(([, poll]) => poll.age(now) <= AGENT_INTERVAL_MS);
    const resources = [[LOCAL_HOST, this.ownResources] as const, ...this.runnerResources];
    return {
      now,
      runs,
      damaged,
      source: this.source.poll.value,
      observations: new Map(answered.flatMap(([, { poll }]) => [...(poll.value ?? [])])),
      pullRequests: this.pullRequests.value ?? new Map(),
      hosts: new Map(
        answered.flatMap(([name, { answers }]) =>
          answers === undefined || (answers && isMeasuring(name)) ? [] : [[name, answers]],
        ),
      ),
      agents: new Map(fresh.map(([name, poll]) => [name, poll.value ?? { installed: true, sessionUse: undefined }])),
      resources: new Map(resources.flatMap(([name, { value }]) => (value ? [[name, value]] : []))),
      launchesHeld: crew.queue.launchesHeld(),
      setbacks,
      notedHolds: crew.queue.notedHolds(),
      toldHolds: crew.queue.toldHolds(),
    };
  }

  /** Asks what the last plan lacked. These cost processes, so they are asked only when a ticket hangs on them. */
  supply(needs: Needs, now: number): void {
    for (const name of needs.agents) {
      const poll = this.agents.get(name) ?? new Poll<AgentObservation>(this.settled);
      this.agents.set(name, poll);
      if (poll.age(now) > AGENT_INTERVAL_MS) poll.ask(() => this.observeAgent(name));
    }
    for (const host of needs.hosts) {
      this.host(host).askIfDue([], now);
      this.measureRunnerIfDue(host, now);
    }
  }

  close(): void {
    this.records?.close();
    for (const host of this.hosts.values()) host.close();
  }

  /** A command on one run reads of other runs and tickets only what says whether a slot is free, if it needs one. */
  private scope(): Pick<World, "runs" | "damaged"> & { reach: Reach } {
    const { runs, config } = this.crew;
    const { only } = this.policy;
    if (only === undefined || only.ticket || !this.options.tracker) return { ...runs.list(), reach: "board" };
    const run = runs.get(only.name);
    if (run === undefined || !mayWantSlot(run)) return { runs: run ? [run] : [], damaged: [], reach: "followed" };
    return { ...runs.list(), reach: config.orchestrator.countOthers ? "in-progress" : "followed" };
  }

  /** Shows what another process writes at once. */
  private watchRecords(): void {
    try {
      this.records ??= watch(join(this.crew.stateDir, "runs"), { persistent: false }, this.options.onChange).on(
        "error",
        () => {},
      );
    } catch {
      // Out of watches: the next look shows it.
    }
  }

  private askForResourcesIfDue(now: number): void {
    const { crew, ownResources } = this;
    if (ownResources.age(now) > OWN_RESOURCES_INTERVAL_MS)
      ownResources.ask(() => observeOwnResources(crew, ownResources.value));
    for (const [runner, { value }] of this.runnerResources) {
      if (whyDiskIsLow(value?.disks ?? [], crew.config) !== undefined) this.measureRunnerIfDue(runner, now);
    }
  }

  private measureRunnerIfDue(runner: string, now: number): void {
    // A runner that does not answer is reported by its own watch.
    const poll = this.runnerResources.get(runner) ?? new Poll<Resources>(this.options.onChange);
    this.runnerResources.set(runner, poll);
    if (this.isDue(poll, RUNNER_RESOURCES_INTERVAL_MS, now)) poll.ask(() => observeRunnerResources(this.crew, runner));
  }

  /** A single pass asks once. */
  private isDue<T>(poll: Poll<T>, intervalMs: number, now: number): boolean {
    return poll.settledAt === undefined || (this.policy.watching && poll.age(now) >= intervalMs);
  }

  private askForgeIfDue(runs: readonly Run[], now: number): void {
    const poll = this.pullRequests;
    const open = runs.flatMap((run) => (!isIn(run, "done") && !isMerged(run) && deliveryOf(run).pullRequest) || []);
    // What was seen of a pull request that is no longer followed must not be taken for news if it is reopened.
    for (const url of poll.value?.keys() ?? []) if (!open.some((each) => each.url === url)) poll.value?.delete(url);
    const isDue = this.isDue(poll, this.crew.config.orchestrator.pullRequestPollSeconds * 1000, now);
    if (open.length > 0 && isDue && !poll.isLimited(now))
      poll.ask(async () => (await this.crew.forge()).follow(open, this.crew.config.trustedBots));
  }

  private async observeAgent(name: string): Promise<AgentObservation> {
    const found = this.crew.site(LOCAL_HOST).then(async (site) => isInstalled(await site.agent(name)));
    const [sessionUse, installed] = await Promise.all([this.crew.meter.sessionUse(name), found]);
    return { sessionUse, installed };
  }

  private host(name: string): HostWatch {
    const options = { watching: this.policy.watching, since: this.createdAt, onChange: this.options.onChange };
    const host = this.hosts.get(name) ?? new HostWatch(this.crew, name, options, this.settled);
    this.hosts.set(name, host);
    return host;
  }

  /** `finding` is a problem that the answer itself shows. */
  private readonly settled = <T>(poll: Poll<T>, finding?: string): void => {
    const problem = poll.failures > 0 ? explain(poll.error) : finding;
    if (problem !== undefined && problem !== this.lastProblems.get(poll)) this.options.onProblem(problem);
    if (problem === undefined) this.lastProblems.delete(poll);
    else this.lastProblems.set(poll, problem);
    this.options.onChange();
  };
}
