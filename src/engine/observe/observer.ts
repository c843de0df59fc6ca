import type { Needs, Policy } from "../../domain/action.ts";
import { explain } from "../../domain/errors.ts";
import type { PullRequest } from "../../domain/forge.ts";
import { LOCAL_HOST } from "../../domain/host.ts";
import type { Run } from "../../domain/run.ts";
import type { Disk, ModelObservation, Resources, World } from "../../domain/world.ts";
import { whyDiskIsFull, whyDiskIsLow } from "../../plan/disks.ts";
import type { Crew } from "../crew.ts";
import { isInstalled } from "../launch/agent.ts";
import { HostWatch } from "./host-watch.ts";
import { Source } from "./poll.ts";
import { observeResources, observeRunnerDisks } from "./resources.ts";
import { BoardWatch } from "./source-watch.ts";

const MODEL_INTERVAL_MS = 60_000;
const RESOURCES_INTERVAL_MS = 2000;
const RUNNER_DISKS_INTERVAL_MS = 30_000;

export interface ObserverOptions {
  /** Whether sources are asked again as time passes. Without it, only what a pass is waiting on is. */
  watching: boolean;
  /** False leaves the tracker unasked, and so unknown. */
  tracker: boolean;
  onChange(): void;
  /** Called when a source stops answering, or fails in a new way. */
  onProblem(problem: string): void;
}

/** Reads the world and changes nothing. `look` gives what is known now, and asks whichever sources are due. */
export class Observer {
  readonly board: BoardWatch;
  private readonly crew: Crew;
  private readonly policy: Policy;
  private readonly options: ObserverOptions;
  private readonly createdAt = Date.now();
  private readonly hosts = new Map<string, HostWatch>();
  private readonly models = new Map<string, Source<ModelObservation>>();
  private readonly resources: Source<Resources>;
  private readonly runnerDisks = new Map<string, Source<Disk[]>>();
  private readonly pullRequests: Source<Map<string, PullRequest>>;
  private readonly lastProblems = new Map<Source<unknown>, string>();

  constructor(crew: Crew, policy: Policy, options: ObserverOptions) {
    this.crew = crew;
    this.policy = policy;
    this.options = options;
    this.board = new BoardWatch(crew, policy.only?.ticket, this.settled);
    this.resources = new Source<Resources>(this.settled);
    this.pullRequests = new Source<Map<string, PullRequest>>(this.settled);
  }

  get pending(): boolean {
    const sources = [
      this.board.source,
      this.resources,
      this.pullRequests,
      ...[...this.hosts.values()].map(({ source }) => source),
      ...this.models.values(),
      ...this.runnerDisks.values(),
    ];
    return sources.some(({ pending }) => pending);
  }

  problems(): string[] {
    return [...this.lastProblems.values()];
  }

  look(busy: ReadonlySet<string>, setbacks: World["setbacks"]): World {
    const { crew, options } = this;
    const now = Date.now();
    const { runs, damaged } = crew.runs.list();
    if (options.tracker) {
      this.board.askIfDue(runs, now, options.watching);
      this.askForgeIfDue(runs, now);
    }
    if (this.resources.age(now) > RESOURCES_INTERVAL_MS)
      this.resources.ask(() => observeResources(crew, this.resources.value));
    for (const [name, disks] of this.runnerDisks) {
      if (whyDiskIsLow(disks.value ?? [], crew.config) !== undefined) this.askForDisks(name, now);
    }
    const observed = runs.filter(
      (run) => run.worktree && !busy.has(run.name) && (this.policy.only?.name ?? run.name) === run.name,
    );
    for (const host of new Set(observed.map((run) => run.host))) {
      const onHost = observed.filter((run) => run.host === host);
      this.host(host).askIfDue(onHost, now);
    }
    const answered = [...this.hosts].filter(([, { source }]) => source.settledAt !== undefined);
    const fresh = [...this.models].filter(([, source]) => source.age(now) <= MODEL_INTERVAL_MS);
    return {
      now,
      runs,
      damaged,
      board: this.board.source.value,
      observations: new Map(answered.flatMap(([, { source }]) => [...(source.value ?? [])])),
      pullRequests: this.pullRequests.value ?? new Map(),
      runnerDisks: new Map([...this.runnerDisks].map(([name, { value = [] }]) => [name, value])),
      hosts: new Map(
        answered.flatMap(([name, { answers }]) => {
          const disks = this.runnerDisks.get(name);
          const isMeasuring = answers === true && disks !== undefined && disks.settledAt === undefined;
          return answers === undefined || isMeasuring ? [] : [[name, answers] as const];
        }),
      ),
      models: new Map(
        fresh.map(([name, source]) => [name, source.value ?? { installed: true, sessionUse: undefined }]),
      ),
      resources: this.resources.value,
      launchesHeld: crew.queue.launchesHeld(),
      setbacks,
      notedHolds: crew.queue.notedHolds(),
    };
  }

  /** Asks what the last plan lacked. These cost processes, so they are asked only when a ticket hangs on them. */
  supply(needs: Needs, now: number): void {
    for (const model of needs.models) {
      const source = this.models.get(model) ?? new Source<ModelObservation>(this.settled);
      this.models.set(model, source);
      if (source.age(now) > MODEL_INTERVAL_MS) source.ask(() => this.observeModel(model));
    }
    for (const host of needs.hosts) {
      this.host(host).askIfDue([], now);
      this.askForDisks(host, now);
    }
  }

  private askForDisks(runner: string, now: number): void {
    // A runner that does not answer is reported by its own watch.
    const source = this.runnerDisks.get(runner) ?? new Source<Disk[]>(this.options.onChange);
    this.runnerDisks.set(runner, source);
    const due = source.settledAt === undefined || (this.options.watching && source.age(now) > RUNNER_DISKS_INTERVAL_MS);
    if (due) source.ask(() => observeRunnerDisks(this.crew, runner));
  }

  close(): void {
    for (const host of this.hosts.values()) host.close();
  }

  private askForgeIfDue(runs: readonly Run[], now: number): void {
    const source = this.pullRequests;
    const open = runs.flatMap((run) => (run.state !== "done" && run.targetStatus !== "done" && run.pullRequest) || []);
    // What was seen of a pull request that is no longer followed must not be taken for news if it is reopened.
    for (const url of source.value?.keys() ?? []) if (!open.some((each) => each.url === url)) source.value?.delete(url);
    const interval = this.crew.config.orchestrator.pullRequestPollSeconds * 1000;
    const due = source.settledAt === undefined || (this.options.watching && source.age(now) >= interval);
    if (open.length > 0 && due && !source.isLimited(now))
      source.ask(async () => (await this.crew.forge()).follow(open));
  }

  private async observeModel(model: string): Promise<ModelObservation> {
    const installed = this.crew.site(LOCAL_HOST).then(async (site) => isInstalled(await site.agent(model)));
    const [sessionUse, found] = await Promise.all([this.crew.meter.sessionUse(model), installed]);
    return { sessionUse, installed: found };
  }

  private host(name: string): HostWatch {
    const host =
      this.hosts.get(name) ?? new HostWatch(this.crew, name, { ...this.options, since: this.createdAt }, this.settled);
    this.hosts.set(name, host);
    return host;
  }

  private readonly settled = <T>(source: Source<T>): void => {
    const key = source as Source<unknown>;
    const full = key === this.resources ? whyDiskIsFull(this.resources.value?.disks ?? []) : undefined;
    const problem = source.failures > 0 ? explain(source.error) : full;
    if (problem !== undefined && problem !== this.lastProblems.get(key)) this.options.onProblem(problem);
    if (problem === undefined) this.lastProblems.delete(key);
    else this.lastProblems.set(key, problem);
    this.options.onChange();
  };
}
